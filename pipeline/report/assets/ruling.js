// The wording of a verdict, for both kinds of report.

/** A label of the domain file. */
function ruled(table, name) {
  return data.domain[table][name][english ? "en" : "zh"];
}

function gradeOf(confidence, hasSupport) {
  const points = say(confidence.capped_by.length ? "cappedPoints" : "points", confidence.points);
  return [ruled("labels", confidence.level), hasSupport && h("small", points)];
}

function breakdownOf(confidence) {
  return Object.entries(confidence.breakdown).map(([name, share]) => {
    const most = data.domain.confidence.points[name];
    return `${ruled("labels", name)} ${Number((share * most).toFixed(2))}/${most}`;
  }).join(" · ");
}
