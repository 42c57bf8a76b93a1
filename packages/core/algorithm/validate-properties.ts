/** A malformed property would be true of every run, so each mistake here is refused by name. */
import { suggest } from '../errors.js';
import { familyOf, propertiesOf, type Algorithm } from './algorithm.js';
import { conditionOf, PROPERTY_KINDS, type Count, type Property } from './property.js';

const PROPERTY_KEYS = ['name', 'description', 'explain', ...PROPERTY_KINDS];
const COUNT_KEYS = ['atLeast', 'atMost', 'of'];

export function propertyProblem(algorithm: Algorithm): string | undefined {
  for (const list of [algorithm.properties ?? [], familyOf(algorithm).properties ?? []]) {
    if (!Array.isArray(list)) return 'has "properties" that are not a list.';
    const names = list.map((property) => property?.name);
    if (names.some((name) => typeof name !== 'string' || name === ''))
      return 'has a property that needs a name.';
    const repeated = names.find((name, index) => names.indexOf(name) < index);
    if (repeated) return `has two properties named "${repeated}". Give each its own name.`;
  }
  for (const property of propertiesOf(algorithm)) {
    const flaw = unknownKey(property, PROPERTY_KEYS) ?? flawOf(property);
    if (flaw) return `has a property "${property.name}" that ${flaw}`;
  }
  return monitorProblem(algorithm);
}

function flawOf(property: Property): string | undefined {
  if (PROPERTY_KINDS.filter((kind) => property[kind]).length !== 1) {
    return `needs a name and exactly one of ${PROPERTY_KINDS.join(', ')}.`;
  }
  const condition = conditionOf(property);
  if (property.leadsTo) return leadsToFlaw(property.leadsTo);
  if (!condition) return functionFlaw(property.rising ?? property.step, 'needs a function.');
  return typeof condition === 'object' ? countFlaw(condition) : functionFlaw(condition);
}

function leadsToFlaw(leadsTo: NonNullable<Property['leadsTo']>): string | undefined {
  const shape = 'needs leadsTo: { from: (process) => …, to: (process) => … }.';
  return (
    functionFlaw(leadsTo.from, shape) ??
    functionFlaw(leadsTo.to, shape) ??
    unknownKey(leadsTo, ['from', 'to'])
  );
}

function countFlaw(count: Count): string | undefined {
  const limits = [count.atLeast, count.atMost].filter((limit) => limit !== undefined);
  const isCount = (limit: number): boolean => typeof limit === 'number' && limit >= 0;
  const bounded = limits.length > 0 && limits.every(isCount);
  return (
    unknownKey(count, COUNT_KEYS) ??
    (bounded
      ? functionFlaw(count.of)
      : 'counts processes, but has no number for "atMost" or "atLeast".')
  );
}

function functionFlaw(
  test: unknown,
  shape = 'needs a function, or a count such as { atMost: 1, of: (process) => … }.',
): string | undefined {
  if (typeof test !== 'function') return shape;
  return test.constructor.name === 'Function'
    ? undefined
    : 'is async or a generator, but must answer at once.';
}

function unknownKey(value: object, known: readonly string[]): string | undefined {
  const odd = Object.keys(value).find((key) => !known.includes(key));
  return odd && `has the unknown key "${odd}". ${suggest(odd, known)}`;
}

function monitorProblem({ monitors = {} }: Algorithm): string | undefined {
  for (const [name, monitor] of Object.entries(monitors)) {
    const rules = typeof monitor?.on === 'object' ? Object.values(monitor.on) : [];
    const flaw =
      monitor?.initial === undefined ||
      rules.length === 0 ||
      rules.some((rule) => functionFlaw(rule))
        ? 'needs an "initial" state, and in "on" a function for each event that it hears.'
        : unknownKey(monitor, ['initial', 'on', 'optional']);
    if (flaw) return `has a monitor "${name}" that ${flaw}`;
  }
  return undefined;
}
