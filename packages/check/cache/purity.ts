/** Notices a protocol that reads a clock or a source of randomness. */
import { setSources, withSources, type Sources } from '../../semantics/ambient/globals.js';

export const withImpurityProbe = <Result>(work: () => Result): Result =>
  withSources(undefined, work);

/** Notes the last global that was used, and lets the real one answer. It works inside `withImpurityProbe`. */
export class ImpurityProbe implements Sources {
  used: string | undefined;
  readonly now = (name: string): undefined => void (this.used = name);
  readonly random = this.now;
  readonly noise = this.now;
  readonly choose = (): undefined => undefined;

  watch<Result>(work: () => Result): Result {
    this.used = undefined;
    const outer = setSources(this);
    try {
      return work();
    } finally {
      setSources(outer);
    }
  }
}
