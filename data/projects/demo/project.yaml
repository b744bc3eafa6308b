# The sample texts are model-transcribed and not for citation: see data/sample/README.md.
idea: 研究先秦两汉的祈雨礼俗与灾异观念
corpus: data/sample
scope: [KR1, KR2, KR3]
themes:
  - theme: 祈雨
    description: 干旱时求雨的祭祀、祷告与巫术，以及对这些做法的议论和批评。
  - theme: 灾异
    description: 把水旱、日食、星变等看作上天对政事的谴告，以及反对这种看法的议论。
