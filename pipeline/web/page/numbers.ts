// Numbers as people type them: full-width, in Chinese numerals, and with their units.

const NUMERAL = /[零〇○一二两三四五六七八九十百千廿卅]+/g;

/** 一百零三, 廿一 or 一七三. 三千五 may be 3500 or 3005, and stays as it is. */
function inFigures(numeral: string): string {
  if (/[百千][一二三四五六七八九]$/.test(numeral)) return numeral;
  const plain = numeral.replace("廿", "二十").replace("卅", "三十").replaceAll("两", "二").replace(/[〇○]/g, "零");
  let [total, digits] = [0, 0];
  for (const character of plain) {
    const size = 10 ** ("十百千".indexOf(character) + 1);
    if (size > 1) [total, digits] = [total + (digits || 1) * size, 0];
    else digits = digits * 10 + "零一二三四五六七八九".indexOf(character);
  }
  return String(total + digits);
}

/** ８,０００字, 两百页, 1.2万, 10%, ¥2 or 公元前54年. */
export function numberIn(typed = ""): number | null {
  const bare = typed.normalize("NFKC").replace(/[,\s]/g, "").replace("。", ".");
  const [, minus, words = "", scale] =
    /^(?:公元|[¥$])?(前|-)?(.*?)(万|%)?(?:[字页人年条]|[美词]?元)?$/.exec(bare) ?? [];
  const figures = /\d/.test(words) ? words : words.replace(NUMERAL, inFigures);
  if (!/^(\d+\.?\d*|\.\d+)(e-?\d+)?$/.test(figures)) return null;
  const number = Number(`${minus ? "-" : ""}${figures}`);
  return scale === "万" ? Math.round(number * 10_000) : scale ? number / 100 : number;
}

/** 卷一至卷十六、28 gives 1-16 and 28, and the whole book none. A 卷 is read with all its parts. */
export function rangesIn(typed: string): string[] | undefined {
  const ranges = typed
    .normalize("NFKC")
    .replace(NUMERAL, inFigures)
    .replace(/^\s*全[书書部]\s*$|[第卷巻上中下]/g, " ")
    .replace(/\s*[-–—~至到]+\s*/g, "-")
    .split(/[\s,;、。和及]+/)
    .filter(Boolean);
  const isRange = (range: string) => /^[1-9]\d{0,3}(-[1-9]\d{0,3})?$/.test(range);
  return ranges.every(isRange) ? [...new Set(ranges)] : undefined;
}
