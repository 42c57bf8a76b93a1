import {
  familyOf,
  QuorateError,
  resolveScenario,
  ScenarioError,
  suggest,
  type Algorithm,
  type Id,
  type Scenario,
} from '../../core/index.js';
import type { Summary } from './metrics.js';
import { Simulation, type Result } from '../system.js';

/** `light`: one process asks alone, averaged over who it is. `heavy`: all ask at once. */
export type Load = 'light' | 'heavy';
export const LOADS: readonly Load[] = ['light', 'heavy'];

/** One workload for all. The delay is 1 by default, so that times are in message delays. */
export interface CompareOptions extends Pick<Scenario, 'delay' | 'hold' | 'serial' | 'seed'> {
  /** Numbers of processes. By default 3, 7 and 13, which have ideal quorums. */
  sizes?: readonly number[];
  loads?: readonly Load[];
  /** Requests per process under heavy load. By default 3 for a mutex. */
  requests?: number;
  /** Each algorithm gets those that it has. */
  options?: Scenario['options'];
  /** If false, leave out the runs with a crash, which take most of the time. */
  crashes?: boolean;
}

/** How a run ended. It is `incomplete` if it was still going at the limit on steps. */
export type Fate = 'holds' | 'unsafe' | 'stuck' | 'incomplete';

/** One algorithm at one size and load. A measure is null where there is nothing to measure. */
export interface Comparison {
  algorithm: string;
  family: string;
  nodes: number;
  load: Load;
  /** Unless it is `holds`, there are no measures. */
  outcome: Fate;
  /** Per entry for a mutex, and otherwise per run. The measures below are means. */
  messages: number | null;
  entryDelay: number | null;
  synchronizationDelay: number | null;
  responseTime: number | null;
  /** Fairness: the most later requests that any one request saw enter before it. */
  overtaking: number | null;
  /** Outside mutexes: the time to agreement, to convergence, or to the end. */
  time: number | null;
  /** The delays' formulas assume parallel links, so a `serial` comparison leaves them out. */
  formulas: { messages?: string; entryDelay?: string; synchronizationDelay?: string };
  /** Under heavy load: how runs end with one process down, a different one each time. */
  oneDown: Partial<Record<Fate, number>> | null;
  /** Under heavy load: how the run ends if the first to enter crashes inside. */
  holderCrash: Fate | null;
}

/** At most so many processes take a turn at asking alone, or at being down. */
const TURNS_MAX = 16;
const REQUESTS_PER_MUTEX = 3;

/**
 * Runs algorithms side by side on one workload.
 *
 * @example
 * const [light] = compare([ricartAgrawala], { sizes: [5], serial: true });
 * light.entryDelay; // 8, the textbook's 2(n−1)
 */
export function compare(
  algorithms: readonly Algorithm[],
  { sizes = [3, 7, 13], loads = LOADS, delay = 1, crashes = true, ...rest }: CompareOptions = {},
): Comparison[] {
  const odd = loads.find((load) => !LOADS.includes(load));
  if (odd) throw new QuorateError(`There is no load "${odd}". ${suggest(odd, LOADS)}`);
  const known = [...new Set(algorithms.flatMap(({ options = {} }) => Object.keys(options)))];
  const unused = Object.keys(rest.options ?? {}).find((name) => !known.includes(name));
  if (unused !== undefined) {
    const reason = `none of the algorithms has the option "${unused}". ${suggest(unused, known)}`;
    throw new ScenarioError(['options', unused], reason);
  }
  // Every scenario is made first, so that a mistake is reported before the work.
  const cases = algorithms.flatMap((algorithm) =>
    sizes.map((nodes) => [algorithm, heavyLoad(algorithm, { ...rest, delay, nodes })] as const),
  );
  return cases.flatMap(([algorithm, scenario]) =>
    loads
      .filter((load) => load === 'heavy' || hasAskers(algorithm, scenario))
      .map((load) => measureAt(algorithm, scenario, load, crashes)),
  );
}

type Workload = Scenario & { nodes: readonly Id[]; requests: readonly number[] };

const isMutex = (algorithm: Algorithm): boolean => familyOf(algorithm).name === 'mutex';

/** Some algorithms run by themselves, and have only one load. */
const hasAskers = (algorithm: Algorithm, { requests }: Workload): boolean =>
  familyOf(algorithm).request !== undefined && requests.some((count) => count > 0);

function heavyLoad(algorithm: Algorithm, scenario: Scenario): Workload {
  const own = Object.entries(scenario.options ?? {}).filter(([name]) => algorithm.options?.[name]);
  const requests = scenario.requests ?? (isMutex(algorithm) ? REQUESTS_PER_MUTEX : undefined);
  return resolveScenario(algorithm, { ...scenario, requests, options: Object.fromEntries(own) });
}

function measureAt(
  algorithm: Algorithm,
  heavy: Workload,
  load: Load,
  crashes: boolean,
): Comparison {
  const { nodes, requests, serial } = heavy;
  const alone = (id: Id): Workload => ({ ...heavy, requests: nodes.map((each) => +(each === id)) });
  const askers = nodes.filter((_, index) => requests[index] > 0);
  const workloads = load === 'heavy' ? [heavy] : spread(askers).map(alone);
  let runs: Result[] = [];
  let outcome: Fate = 'holds';
  for (const workload of workloads) {
    runs.push(runOnce(algorithm, workload));
    if ((outcome = fateOf(runs.at(-1)!)) === 'holds') continue;
    runs = [];
    break;
  }
  const delays = serial ? undefined : algorithm.delays;
  const crashing = crashes && load === 'heavy' && outcome === 'holds' && nodes.length > 1;
  return {
    algorithm: algorithm.name,
    family: familyOf(algorithm).name,
    nodes: nodes.length,
    load,
    outcome,
    ...measuresOf(algorithm, runs),
    formulas: {
      messages: algorithm.cost,
      entryDelay: delays?.entry,
      synchronizationDelay: delays?.synchronization,
    },
    oneDown: crashing ? withOneDown(algorithm, heavy) : null,
    holderCrash: crashing ? withHolderCrash(algorithm, heavy, runs[0]) : null,
  };
}

type Measure = keyof Pick<
  Comparison,
  'messages' | 'entryDelay' | 'synchronizationDelay' | 'responseTime' | 'overtaking' | 'time'
>;

function measuresOf(algorithm: Algorithm, runs: readonly Result[]): Pick<Comparison, Measure> {
  const mean = (pick: (run: Result) => Summary | number | null | undefined): number | null => {
    const values = runs.flatMap((run) => pick(run) ?? []);
    const sum = values.reduce<number>(
      (all, one) => all + (typeof one === 'number' ? one : one.mean),
      0,
    );
    return values.length > 0 ? sum / values.length : null;
  };
  const mutex = isMutex(algorithm);
  // Heartbeats go on after an election, and are no part of its cost.
  const perRun = ({ agreement, messages }: Result): number =>
    algorithm.endless && agreement ? agreement.messages : messages.total;
  return {
    messages: mean((run) => (mutex ? run.messagesPerEntry : perRun(run))),
    entryDelay: mean((run) => run.entryDelay),
    synchronizationDelay: mean((run) => run.synchronizationDelay),
    responseTime: mean((run) => run.responseTime),
    overtaking: mean((run) => run.overtaking?.max),
    time: mean((run) => (mutex ? null : (run.agreement?.time ?? run.convergedAt ?? run.time))),
  };
}

function withOneDown(algorithm: Algorithm, heavy: Workload): Comparison['oneDown'] {
  const fates: Comparison['oneDown'] = {};
  for (const id of spread(heavy.nodes)) {
    const fate = fateOf(runOnce(algorithm, { ...heavy, down: [id] }));
    fates[fate] = (fates[fate] ?? 0) + 1;
  }
  return fates;
}

function withHolderCrash(algorithm: Algorithm, heavy: Workload, calm: Result): Fate | null {
  const [first] = calm.entries;
  const at = first && Math.floor(first.enteredAt) + 1;
  if (!first || at > (first.exitedAt ?? Infinity)) return null;
  const schedule = [{ kind: 'crash', node: first.node, at }] as const;
  return fateOf(runOnce(algorithm, { ...heavy, schedule }));
}

/** All of the ids, or evenly spaced ones from the first to the last. */
function spread(ids: readonly Id[]): readonly Id[] {
  if (ids.length <= TURNS_MAX) return ids;
  const gap = (ids.length - 1) / (TURNS_MAX - 1);
  return Array.from({ length: TURNS_MAX }, (_, turn) => ids[Math.round(turn * gap)]);
}

/** Gives up on a run that has long been busy without the application getting any further. */
function runOnce(algorithm: Algorithm, workload: Workload): Result {
  const system = new Simulation(algorithm, workload, { trace: false });
  const { nodes, hold } = system.scenario;
  const patience =
    (algorithm.endless ? 2_000 : 50_000) +
    20 * nodes.length * (nodes.length + Math.min(hold, 1_000));
  for (let step = system.step(), busy = 0; step; step = system.step()) {
    busy = step.kind === 'application' ? 0 : busy + 1;
    if (busy > patience) return { ...system.result(), verdict: 'incomplete' };
  }
  return system.result();
}

function fateOf({ verdict, violation }: Result): Fate {
  if (verdict !== 'violated') return verdict;
  return violation?.kind === 'safety' ? 'unsafe' : 'stuck';
}
