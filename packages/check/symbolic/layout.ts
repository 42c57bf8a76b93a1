/** Which level of a vector holds what: the environment, each process's state, and the link of each pair. */
import type { Model } from '../model/model.js';
import { EMPTY } from '../model/inboxes.js';
import type { Change } from './diagrams.js';
import { emptyLink } from './links.js';

export const ENVIRONMENT_LEVEL = 0;

const FORGET: Change = () => [0];

export class Layout {
  readonly length: number;
  /** By two processes. The level of a process itself is on the diagonal. */
  private readonly levels: number[][];

  /** A diagram is smallest when values that depend on each other are close, so a process comes just before its links. */
  constructor(private readonly model: Model) {
    const { processes } = model;
    let level = ENVIRONMENT_LEVEL + 1;
    this.levels = processes.map(() => []);
    for (let lower = processes.length - 1; lower >= 0; lower--) {
      this.levels[lower][lower] = level++;
      for (let higher = processes.length - 1; higher > lower; higher--)
        this.levels[lower][higher] = this.levels[higher][lower] = level++;
    }
    this.length = level;
  }

  levelOf(process: number, peer = process): number {
    return this.levels[process][peer];
  }

  peersOf(process: number): number[] {
    return [...this.levels.keys()].filter((peer) => peer !== process);
  }

  /** The changes that set all but these levels to 0. */
  projection(levels: readonly number[]): (Change | undefined)[] {
    return Array.from({ length: this.length }, (_, at) =>
      levels.includes(at) ? undefined : FORGET,
    );
  }

  /** The levels that `stateOf` reads. */
  get worldLevels(): number[] {
    return [ENVIRONMENT_LEVEL, ...this.levels.map((_, process) => this.levelOf(process))];
  }

  /** For an initial state of the model. No machine sends anything as it starts. */
  vectorOf(state: Int32Array): number[] {
    const { model } = this;
    const isDown = (process: number): boolean => model.stateOf(state, process).status === 'crashed';
    const vector = [state[model.environmentAt]];
    for (const { index } of model.processes) {
      vector[this.levelOf(index)] = model.slots.state(state[index]);
      for (let lower = 0; lower < index; lower++)
        vector[this.levelOf(lower, index)] = emptyLink(isDown(lower), isDown(index));
    }
    return vector;
  }

  /** A state of the model that is the same but for its messages, for the properties to judge. */
  stateOf(vector: readonly number[]): Int32Array {
    const { processes, slots } = this.model;
    return Int32Array.of(
      ...processes.map(({ index }) => slots.of(index, vector[this.levelOf(index)], EMPTY)),
      vector[ENVIRONMENT_LEVEL],
    );
  }
}
