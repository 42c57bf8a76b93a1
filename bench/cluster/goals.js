/** The rows of the table of goals, which each part of the benchmark adds to. */
export const goals = [];

export const goal = (what, measured, wanted, met) =>
  goals.push([what, measured, wanted, met ? 'met' : 'missed']);
