import type { Model } from '../model/model.js';
import type { Coroutine } from '../time-slicing.js';
import type { Path } from './paths.js';
import { randomWalks } from './random-walks.js';
import { inSideModel } from './side-model.js';

const MEMORY_SHARE = 1 / 32;

/** A path, and the model whose states it has. */
export interface Walk {
  model: Model;
  path: Path;
}

/**
 * Random walks that go on beside a long search, until one ends in an unsafe state. They start after
 * a second, and their share of the time shrinks from then on.
 */
export class LateWalks {
  private walks: Coroutine<Walk | undefined> | undefined;
  private seconds = 0;

  constructor(
    private readonly searched: Model,
    private readonly onUnsafe: (walk: Walk) => void,
  ) {
    this.walks = inSideModel(searched, MEMORY_SHARE, {}, walkUntilUnsafe);
  }

  *beside<Result>(search: Coroutine<Result>): Coroutine<Result> {
    const { budget } = this.searched;
    try {
      for (;;) {
        const step = search.next();
        if (step.done) return step.value;
        yield;
        while (this.walks && this.seconds < Math.sqrt(budget.seconds) - 1) {
          const before = budget.seconds;
          const { done, value } = this.walks.next();
          this.seconds += budget.seconds - before;
          if (done) this.walks = undefined;
          if (value) this.onUnsafe(value);
          yield;
        }
      }
    } finally {
      search.return(undefined as Result);
    }
  }
}

function* walkUntilUnsafe(model: Model): Coroutine<Walk> {
  const [start] = model.startsWithinBounds();
  for (let seed = 1; ; seed++) {
    const { unsafe } = yield* randomWalks(model, start, seed);
    if (unsafe) return { model, path: unsafe };
  }
}
