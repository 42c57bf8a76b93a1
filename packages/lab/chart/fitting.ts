/** Finds the fullest drawing of a chart that fits its panel without shrinking the text. */
import type { AnyStateMachine, AnyStateNode } from 'xstate';
import type { Folding } from '../../render/chart/folding.js';
import { childrenOf, isWithin } from '../../render/chart/outline.js';
import { layoutChart, type ChartLayout, type ChartLayoutOptions } from '../../render/index.js';
import type { Size } from '../ui/hooks.js';

export interface Fitted {
  layout: ChartLayout;
  isFolded: boolean;
}

const LAYOUTS_MAX = 400;
/** In a room so many times as wide as high, a chart lies on its side if it fits so. */
const WIDE = 1.7;
const caches = new WeakMap<AnyStateMachine, Map<string, Promise<ChartLayout>>>();

function cachedLayout(machine: AnyStateMachine, options: ChartLayoutOptions): Promise<ChartLayout> {
  const cache = caches.get(machine) ?? caches.set(machine, new Map()).get(machine)!;
  const key = JSON.stringify(options);
  if (cache.size > LAYOUTS_MAX) cache.clear();
  return cache.get(key) ?? cache.set(key, layoutChart(machine, options)).get(key)!;
}

/** Regions wrap at this width. It is rounded, so that a small resize lays nothing out again. */
const widthIn = ({ width }: Size): number => Math.floor(width / 20) * 20 - 20;

export const wholeChart = async (machine: AnyStateMachine, room: Size): Promise<Fitted> => ({
  layout: await cachedLayout(machine, { width: Math.max(widthIn(room), 1000) }),
  isFolded: false,
});

/** From the fullest to the barest. `region` is the one that has just moved. */
function foldingsOf(states: readonly AnyStateNode[], region?: AnyStateNode): Folding[] {
  const moving = states.filter((state) => !region || !state.parent || isWithin(state, region));
  const leaves = moving.filter((state) => childrenOf(state).length === 0);
  const idsOf = (list: readonly AnyStateNode[]): string[] => list.map(({ id }) => id);
  const fold = (open: typeof states, detailed: typeof states, activeOnly = false): Folding => ({
    active: idsOf(states),
    open: idsOf(open),
    detailed: idsOf(detailed),
    activeOnly,
  });
  return [
    fold(states, states),
    fold(states, leaves),
    fold(moving, leaves),
    { ...fold(moving, leaves), unlabelled: true },
    fold(states, []),
    fold(moving, []),
    fold(moving, leaves, true),
    fold(moving, [], true),
    ...(region ? [fold(states.slice(0, 1), [])] : []),
  ];
}

/** `states` are the active ones, outermost first. If no drawing fits, the barest is given. */
export async function fittedChart(
  machine: AnyStateMachine,
  room: Size,
  states: readonly AnyStateNode[],
  region: AnyStateNode | undefined,
  signal: AbortSignal,
): Promise<Fitted> {
  const width = widthIn(room);
  const fits = (layout: ChartLayout): boolean =>
    layout.width <= room.width && layout.height <= room.height;
  const draw = async (options: ChartLayoutOptions): Promise<ChartLayout> => {
    signal.throwIfAborted();
    const all = { descriptions: false, width, ...options };
    const sideways =
      room.width >= WIDE * room.height && (await cachedLayout(machine, { ...all, sideways: true }));
    return sideways && fits(sideways) ? sideways : cachedLayout(machine, all);
  };
  const [fullest, ...barer] = foldingsOf(states, region);
  let layout = await draw({ folding: fullest });
  // The whole chart takes longest to lay out, and cannot fit where a part of it does not.
  for (const descriptions of fits(layout) ? [true, false] : []) {
    const whole = await draw({ descriptions });
    if (fits(whole)) return { layout: whole, isFolded: false };
  }
  for (const folding of barer) if (!fits(layout)) layout = await draw({ folding });
  return { layout, isFolded: true };
}
