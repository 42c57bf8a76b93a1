/** What a search has learnt about the machine itself. */
import { showValue, toShown, canonicalJson, formatNumber, processName } from '../../core/index.js';
import type { InternedLocal } from '../cache/transition-cache.js';
import type { Model } from '../model/model.js';

const LISTED_REQUESTS_MAX = 16;
/** Of each process, so many of the newest local states are compared with those before them. */
const SAMPLE = 2_000;
const LONG_CHANNEL = 32;
const MANY_VALUES = 100;
const MANY_ZONES = 10_000;
const MANY_STARTS = 1_000_000;
const KEY_ORDER_SAMPLE = 300;

/** What is most likely to have kept a search from ending. */
export function growth(model: Model): string {
  const starts = model.processes
    .filter(({ id }) => !model.setup.scenario.down.includes(id))
    .flatMap(({ index }) => model.setup.openInputs(index))
    .reduce((count, [, below]) => count * below, 1);
  if (starts >= MANY_STARTS) {
    return (
      `The "arbitrary" inputs make over ${formatNumber(MANY_STARTS)} initial states. ` +
      'Try fewer processes, fix some of the inputs, or use `quorate sweep`, which samples any size.'
    );
  }
  const [longest] = model.processes
    .map(({ index, inboxes }) => ({
      index,
      waiting: inboxes.all.at(-1)!.map((each) => inboxes.envelopeOf(each)),
    }))
    .sort((a, b) => b.waiting.length - a.waiting.length);
  if (longest.waiting.length >= LONG_CHANNEL) {
    const { index, waiting } = longest;
    const types = [...new Set(waiting.map(({ event }) => event.type))].join(', ');
    const name = processName(model.setup.members[index]);
    return `The channels to ${name} kept growing: they hold ${waiting.length} messages (${types}).`;
  }
  const zones = model.builder.clocks?.zones.count ?? 0;
  const [field] = [...model.cache.locals]
    .flatMap(([id, table]) =>
      variety([...table.values()].slice(-SAMPLE)).map((f) => ({ ...f, id })),
    )
    .sort((a, b) => b.values - a.values);
  if (!field) return 'No process had started.';
  const where = `context.${field.key} of ${processName(field.id)}`;
  const last = field.last.length > 60 ? `${field.last.slice(0, 60)}…` : field.last;
  if (field.values < MANY_VALUES && zones >= MANY_ZONES) {
    return (
      `The ways in which timers and messages overlap kept growing: there are ${formatNumber(zones)} so far. ` +
      smallerQuestions(model)
    );
  }
  return field.values >= MANY_VALUES
    ? `${where} kept growing: it has reached ${last}. If it has no end, declare a bound on it.`
    : `The steps can happen in too many orders. ${smallerQuestions(model)}`;
}

/** The flags that would make this search smaller. */
function smallerQuestions({ setup, timed, options }: Model): string {
  const { nodes, roles, requests } = setup.scenario;
  const [role, ids] = Object.entries(roles ?? { '': nodes }).reduce((a, b) =>
    b[1].length > a[1].length ? b : a,
  );
  const last = requests.findLastIndex((count) => count === Math.max(...requests));
  const choices = [
    ids.length > 2 && `--nodes ${role && `${role}=`}${ids.length - 1}`,
    requests.reduce((sum, count) => sum + count, 0) > 1 &&
      nodes.length <= LISTED_REQUESTS_MAX &&
      `--requests ${requests.with(last, requests[last] - 1)}`,
    timed && !options.punctual && '--punctual',
    options.allowances.length > 0 && 'fewer faults',
    '`quorate sweep`, which samples any size',
  ].filter(Boolean);
  return `Try ${new Intl.ListFormat('en', { type: 'disjunction' }).format(choices as string[])}.`;
}

function variety(
  locals: readonly InternedLocal[],
): { key: string; values: number; last: string }[] {
  return Object.keys(locals.at(-1)!.snapshot.context).map((key) => {
    const texts = locals.map(({ snapshot }) => showValue(snapshot.context[key]));
    return { key, values: new Set(texts).size, last: texts.at(-1)! };
  });
}

/** Names each context key whose equal values count as different states, because their keys come in another order. */
export function keyOrderAdvice({ cache }: Model): string[] {
  const unsorted = new Set<string>();
  for (const table of cache.locals.values()) {
    const texts = new Map<string, string>();
    let left = KEY_ORDER_SAMPLE;
    for (const { snapshot } of table.values()) {
      if (left-- === 0) break;
      for (const [key, value] of Object.entries(snapshot.context ?? {})) {
        if (
          typeof value !== 'object' ||
          value === null ||
          (Array.isArray(value) && typeof value[0] !== 'object')
        )
          continue;
        const [sorted, text] = [key + canonicalJson(toShown(value)), showValue(value)];
        if ((texts.get(sorted) ?? text) !== text) unsorted.add(key);
        texts.set(sorted, text);
      }
    }
  }
  return [...unsorted].map(
    (key) =>
      `context.${key} takes equal values whose keys are in different orders, and each order counts as ` +
      'another state. Sort its keys, or create them all at the start.',
  );
}
