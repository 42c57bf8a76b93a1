import type { World } from '../../core/index.js';
import type { LocalState } from '../host/reaction.js';
import { atTime } from './globals.js';

const timeIn = ({ processes }: World): number | undefined =>
  (processes[0] as { probe?(): { local: LocalState } }).probe?.().local.ambient?.now;

/** The same condition, in which `Date.now()` is the time of the standalone machine that it judges. */
export const onItsClock =
  (condition: (world: World) => boolean) =>
  (world: World): boolean =>
    atTime(
      () => timeIn(world),
      () => condition(world),
    );
