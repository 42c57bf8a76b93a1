/** A number for people: `1,402,298` or `2.67`. It avoids `Intl`, which is slow to start. */
export const formatNumber = (value: number): string =>
  String(Math.round(value * 100) / 100).replace(/\B(?=(\d{3})+(?!\d))/g, ',');

/** `1 step`, `2 steps`, `2 processes`. */
export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${formatNumber(count)} ${count === 1 ? noun : plural}`;
