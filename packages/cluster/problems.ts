/** Something that went wrong around a node. Only `duplicate-id`, `transport` and `failure` can stop it. */
export interface Problem {
  kind:
    | 'malformed'
    | 'stranger'
    | 'mismatch'
    | 'duplicate-id'
    | 'link-reset'
    | 'slow-link'
    | 'transport'
    | 'storage'
    | 'callback'
    | 'long-wait'
    | 'failure';
  /** What happened, in a sentence or two. */
  message: string;
  /** The node that it concerns. */
  peer?: string;
  cause?: unknown;
}

export type Report = (problem: Problem) => void;

const QUIET_MS = 60_000;
const DISTINCT_MAX = 100;
const QUOTED_LENGTH_MAX = 300;

/** Text from outside, made fit for a line of a log. */
export const quote = (text: string): string => JSON.stringify(text.slice(0, QUOTED_LENGTH_MAX));

/** Passes each problem on once a minute at most, and outside the node's own work. */
export function reporter(id: string, onProblem?: Report): Report {
  const report = onProblem ?? (({ message }) => console.warn(`quorate ${quote(id)}: ${message}`));
  const seen = new Set<string>();
  let since = performance.now();
  return (problem) => {
    if (performance.now() - since > QUIET_MS) {
      seen.clear();
      since = performance.now();
    }
    // A flood of one kind must not hide the first problem of another.
    const key = seen.size < DISTINCT_MAX ? problem.message : problem.kind;
    if (seen.has(key)) return;
    seen.add(key);
    queueMicrotask(() => report(problem));
  };
}
