/** What the command reads from a file's types. */
import type { Samples } from '../core/index.js';

export interface MachineSamples extends Required<Omit<Samples, 'inputs'>>, Pick<Samples, 'inputs'> {
  /** The variable that holds the machine. */
  name?: string;
  /** The `file:line` of each state, by its path. */
  places: Record<string, string>;
}

export interface FileSamples {
  /** By the `file:line` of each `createMachine`. */
  machines: Record<string, () => MachineSamples>;
  /** The arguments for each exported function that makes a machine. */
  factories: Record<string, () => unknown[]>;
}

export type SampleScript = (xstate: object) => FileSamples;
