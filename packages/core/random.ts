/** A seeded generator (SplitMix32). Equal seeds and streams give equal numbers on every platform. */
export class Random {
  private state: number;

  /** Separate streams keep one use of chance from shifting another's numbers. */
  constructor(seed: number, stream = 0) {
    this.state = mix(mix(seed | 0) + Math.imul(stream + 1, 0x632be5ab));
  }

  /** A number from 0 up to, but not including, 1. */
  fraction(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    return (mix(this.state) >>> 0) / 2 ** 32;
  }

  below(bound: number): number {
    return Math.floor(this.fraction() * bound);
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }
}

function mix(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
  word = Math.imul(word ^ (word >>> 15), 0x735a2d97);
  return word ^ (word >>> 15);
}
