const NONE: readonly never[] = [];

/** A copy with no spare room. V8 gives a list that was built by `push` room for 17 items at least. */
export const compactCopy = <T>(list: readonly T[]): readonly T[] =>
  list.length > 0 ? list.slice() : NONE;
