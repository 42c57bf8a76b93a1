/** Breaks each shipped algorithm in every small way, and lists the mutants that plain `check` passes. */
import { check } from 'quorate';
import { loadCatalogue } from 'quorate/machines';
import { createMachine, not } from 'xstate';
import { guardName } from '../dist/packages/render/chart/names.js';
import { quick, table } from './report.js';

/** A mutant is incomplete if it has far more states than its original. */
const limitsFor = ({ states }) => ({ states: 20_000 + 5 * states });
const HARDER_STATES_MAX = 50_000;
const list = (value) => (value === undefined ? [] : [value].flat());
const nameOf = (rule) => (typeof rule === 'string' ? rule : (rule.type ?? rule.name ?? 'inline'));

/** Each change to one state's own configuration, with a description. */
function* changesOf(state) {
  for (const key of ['entry', 'exit']) {
    for (const [nth, action] of list(state[key]).entries()) {
      yield [
        `${key}: without ${nameOf(action)}`,
        { ...state, [key]: list(state[key]).toSpliced(nth, 1) },
      ];
    }
  }
  const triggers = [
    ...Object.keys(state.on ?? {}).map((type) => [
      type,
      state.on[type],
      (to) => ({ on: { ...state.on, [type]: to } }),
    ]),
    ...Object.keys(state.after ?? {}).map((delay) => [
      `after ${delay}`,
      state.after[delay],
      (to) => ({ after: { ...state.after, [delay]: to } }),
    ]),
    ['always', state.always, (always) => ({ always })],
  ];
  for (const [trigger, given, replace] of triggers) {
    const all = list(given).map((one) => (typeof one === 'string' ? { target: one } : one));
    for (const [nth, transition] of all.entries()) {
      const { guard, actions } = transition;
      const title = guard ? `${trigger} [${guardName(guard)}]` : trigger;
      const changed = (change) => ({
        ...state,
        ...replace(all.with(nth, { ...transition, ...change })),
      });
      yield [`${title}: dropped`, { ...state, ...replace(all.toSpliced(nth, 1)) }, title];
      if (guard) yield [`${title}: negated`, changed({ guard: not(guard) }), title];
      for (const [at, action] of list(actions).entries()) {
        yield [
          `${title}: without ${nameOf(action)}`,
          changed({ actions: list(actions).toSpliced(at, 1) }),
          title,
        ];
      }
    }
  }
}

function* mutantsOf(state, path = []) {
  const where = path.join('.') || 'any state';
  for (const [change, config, title] of changesOf(state))
    yield { name: `${where}: ${change}`, config, transition: title && `${where}: ${title}` };
  for (const [key, child] of Object.entries(state.states ?? {})) {
    for (const mutant of mutantsOf(child, [...path, key])) {
      yield { ...mutant, config: { ...state, states: { ...state.states, [key]: mutant.config } } };
    }
  }
}

function* mutatedAlgorithms(algorithm) {
  for (const [role, { machine }] of Object.entries(algorithm.roles ?? { '': algorithm })) {
    const prefix = role && `${role}: `;
    for (const { name, config, transition } of mutantsOf(machine.config)) {
      const build = () => {
        const mutant = createMachine(config, machine.implementations);
        const roles = role && {
          ...algorithm.roles,
          [role]: { ...algorithm.roles[role], machine: mutant },
        };
        return { ...algorithm, ...(role ? { roles } : { machine: mutant }) };
      };
      yield { name: prefix + name, transition: transition && prefix + transition, build };
    }
  }
}

/** A mutant that throws, or that is refused, is caught as well. */
const verdictOf = async (build, options) => {
  try {
    return (await check(build(), options)).verdict;
  } catch {
    return 'violated';
  }
};

/** What a mutant that passes is tried with next. Only those under which the original holds are used. */
const HARDER = [
  { start: [2] },
  { requests: 2 },
  { nodes: 4 },
  ...['loss', 'duplicate', 'crash', 'restart', 'pause'].map((kind) => ({ faults: { [kind]: 1 } })),
  { faults: { reorder: true } },
  { faults: { crash: 1, recover: 1 } },
];

async function score(algorithm) {
  const original = await check(algorithm);
  if (original.verdict !== 'holds') return undefined;
  const harder = [];
  for (const options of process.argv.includes('--harder') ? HARDER : []) {
    const result = await check(algorithm, {
      ...options,
      limits: { states: HARDER_STATES_MAX },
    }).catch(() => ({}));
    if (result.verdict === 'holds') harder.push({ options, limits: limitsFor(result) });
  }
  const counts = { caught: 0, incomplete: 0, unreached: 0, passed: 0 };
  const survivors = [];
  for (const { name, transition, build } of mutatedAlgorithms(algorithm)) {
    const verdict = await verdictOf(build, { limits: limitsFor(original) });
    const unreached = original.unreached.transitions.some(
      (each) => each.split(' → ')[0] === transition,
    );
    const outcome =
      verdict === 'holds'
        ? unreached
          ? 'unreached'
          : 'passed'
        : verdict === 'violated'
          ? 'caught'
          : verdict;
    counts[outcome]++;
    if (outcome === 'caught') continue;
    let caughtBy;
    for (const { options, limits } of harder)
      if (!caughtBy && (await verdictOf(build, { ...options, limits })) === 'violated')
        caughtBy = JSON.stringify(options);
    survivors.push([algorithm.name, name, outcome, caughtBy ?? '']);
  }
  return { row: [algorithm.name, ...Object.values(counts)], survivors };
}

const named = process.argv.slice(2).filter((word) => !word.startsWith('--'));
const chosen =
  named.length > 0
    ? named
    : quick
      ? ['centralized', 'ricart-agrawala', 'chang-roberts']
      : undefined;
const scores = [];
for (const algorithm of await loadCatalogue()) {
  if (chosen?.includes(algorithm.name) ?? true) scores.push((await score(algorithm)) ?? []);
}
const rows = scores.flat().map(({ row }) => row);
const totals = [1, 2, 3, 4].map((column) => rows.reduce((sum, row) => sum + row[column], 0));
table(
  'Mutants under plain `check`. An unreached one changes a transition that no run of the original takes',
  ['algorithm', 'caught', 'incomplete', 'unreached', 'passed'],
  [...rows, ['all', ...totals]],
);
table(
  'The mutants that were not caught',
  ['algorithm', 'change', 'outcome', 'caught with'],
  scores.flat().flatMap(({ survivors }) => survivors),
);
