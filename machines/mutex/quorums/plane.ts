/** Singer's construction (1938) of a projective plane as the shifts of one set of offsets. */

interface Field {
  add(a: number, b: number): number;
  multiply(a: number, b: number): number;
}

export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** The prime of which `order` is a power, if there is one. */
export function primeOf(order: number): number | undefined {
  const prime = range(order + 1).find((factor) => factor > 1 && order % factor === 0);
  if (prime === undefined) return undefined;
  let rest = order;
  while (rest % prime === 0) rest /= prime;
  return rest === 1 ? prime : undefined;
}

/** The field with `order` elements. Each is a polynomial in x, written as a number in base p. */
function finiteField(order: number): Field {
  const p = primeOf(order)!;
  const add = (a: number, b: number): number =>
    a === 0 || b === 0 ? a + b : ((a + b) % p) + p * add(Math.floor(a / p), Math.floor(b / p));
  // Find a value for the overflowing power of x under which x generates every non-zero element.
  for (let overflow = 1; ; overflow++) {
    const timesX = (a: number): number =>
      range(Math.floor((a * p) / order)).reduce((sum) => add(sum, overflow), (a * p) % order);
    const powers = [1];
    while (powers.length < order) powers.push(timesX(powers.at(-1)!));
    if (powers.indexOf(1, 1) !== order - 1) continue;
    const logs = range(order).map((element) => powers.indexOf(element));
    return { add, multiply: (a, b) => (a && b ? powers[(logs[a] + logs[b]) % (order - 1)] : 0) };
  }
}

/** Whether every distance round a ring of n lies between two of the offsets. */
const coversAll = (offsets: readonly number[], n: number): boolean =>
  new Set(offsets.flatMap((a) => offsets.map((b) => (a - b + n) % n))).size === n;

/** One line of the plane: the positions of the zeros of a third-order recurrence of full period. */
function singerLine(order: number, n: number): number[] {
  const { add, multiply } = finiteField(order);
  for (let code = 0; ; code++) {
    const weights = [1, order, order * order].map((unit) => Math.floor(code / unit) % order);
    const terms = [0, 0, 1];
    for (let at = 0; terms.length < n; at++) {
      terms.push(weights.reduce((sum, weight, i) => add(sum, multiply(weight, terms[at + i])), 0));
    }
    const zeros = range(n).filter((at) => terms[at] === 0);
    if (zeros.length === order + 1 && coversAll(zeros, n)) return zeros;
  }
}

const lexicographic = (a: number[], b: number[]): number =>
  a.map((offset, index) => offset - b[index]).find((difference) => difference !== 0) ?? 0;

/**
 * The `order + 1` offsets whose shifts round a ring of order² + order + 1 meet pairwise in exactly
 * one place. Scaling or shifting them keeps that, so the first such set in dictionary order is
 * taken, as in published tables.
 */
export function planeOffsets(order: number): number[] {
  const n = order * order + order + 1;
  const line = singerLine(order, n);
  const forms = range(n).flatMap((factor) => {
    const scaled = new Set(line.map((offset) => (offset * factor) % n));
    const origin = [...scaled].find((offset) => scaled.has((offset + 1) % n));
    // A factor that shares a divisor with n leaves no two offsets adjacent.
    if (origin === undefined) return [];
    return [[...scaled].map((offset) => (offset - origin + n) % n).sort((a, b) => a - b)];
  });
  const [first] = forms.sort(lexicographic);
  // Textbooks draw the seven-point plane in mirror image, and their figures depend on it.
  return order === 2 ? first.map((offset) => first[order] - offset).reverse() : first;
}
