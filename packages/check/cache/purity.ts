/** Notices a protocol that would not do in a deployment what it does in a check. */
import { canonicalJson, NotJsonError } from '../../core/index.js';
import { setSources, withSources, type Sources } from '../../semantics/ambient/globals.js';

/** Why a step cannot be checked. */
export class Refusal extends Error {}

/** A deployed process sends and stores JSON, so any other value would come back as something else. */
export function assertJson(name: string, value: unknown): void {
  try {
    canonicalJson(value);
  } catch (error) {
    const { path = [], message = 'circular' } = error instanceof NotJsonError ? error : {};
    const keys = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`));
    throw new Refusal(`${name}${keys.join('')} is ${message}, which is not JSON`);
  }
}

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
