/** What the readers accept. Anything larger is refused before the work on it begins. */
export const LIMITS = {
  /** Characters in a scenario or a typed diagram. */
  documentLength: 2_000_000,
  /** Characters in a trace or a log. */
  logLength: 256_000_000,
  /** Characters in one file of a real run's records, and in one of its lines. */
  recordLength: 500_000_000,
  recordLineLength: 64_000_000,
  /** Lines in a log. */
  logLines: 2_100_000,
  /** Lists and maps inside one another. */
  nesting: 64,
  /** Uses of YAML aliases, counted as if each were written out. */
  aliases: 1_000,
  /** Processes in a diagram or a log. */
  processes: 2_000,
  /** Steps in a trace, or lines in the records of a real run. */
  steps: 5_000_000,
  /** Events in a diagram or a log. */
  events: 2_000_000,
  /** Characters in a log's pattern. */
  patternLength: 2_000,
  /** Steps that a log's pattern may take without getting further in the log. */
  patternSteps: 10_000_000,
} as const;
