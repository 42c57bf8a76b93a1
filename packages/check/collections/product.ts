/** Every way to pick one of each list. None of them may be empty. */
export function* product<T>(choices: readonly (readonly T[])[]): Generator<T[]> {
  const picks = choices.map(() => 0);
  for (let carry = 0; carry >= 0;) {
    yield picks.map((pick, place) => choices[place][pick]);
    carry = picks.length - 1;
    while (carry >= 0 && ++picks[carry] === choices[carry].length) picks[carry--] = 0;
  }
}
