/** What a search has shown of each property. */
import { kindOfProperty, type Property, type Verdict, type Violation } from '../../core/index.js';
import type { Model } from '../model/model.js';
import type { Coverage } from '../search/exploration.js';

export interface PropertyVerdict {
  verdict: Verdict;
  /** Why it is `incomplete`, or how far `holds` reaches. */
  reason?: string;
}

/** `term ≤ 3 and round ≤ 10` */
const boundsText = ({ options }: Model, names: Iterable<string>): string =>
  [...names].map((name) => `${name} ≤ ${options.bounds[name]}`).join(' and ');

/**
 * A safety property holds within the bounds. A bound that cuts a run off leaves open how that run
 * goes on, so it leaves every liveness property undecided, and any `sometimes` that has not been true.
 */
export function verdictsOf(
  model: Model,
  search: Coverage['search'],
  { cycles, violation, stopped }: { cycles: boolean; violation?: Violation; stopped?: string },
): Record<string, PropertyVerdict> {
  const { exceeded, capped, properties } = model;
  const incomplete = (reason: string): PropertyVerdict => ({ verdict: 'incomplete', reason });
  const unfinished = incomplete(
    violation ? `The search ended at the violation of ${violation.property}.` : (stopped ?? ''),
  );
  const cutOff = (names: Iterable<string>): string =>
    `The bound ${boundsText(model, names)} cuts runs off`;
  const verdictOf = (property: Property): PropertyVerdict => {
    if (property.name === violation?.property) return { verdict: 'violated' };
    const unwitnessed = properties.unwitnessed.some(({ claim }) => claim.property === property);
    if (property.sometimes && !unwitnessed) return { verdict: 'holds' };
    if (!search?.finished) return unfinished;
    if (search.states === 0)
      return incomplete(
        `The first state is already past the bound ${boundsText(model, exceeded)}.`,
      );
    if (property.sometimes) {
      const limits = new Set([...exceeded, ...capped]);
      return limits.size > 0
        ? incomplete(`${cutOff(limits)}, and none within it makes this true.`)
        : { verdict: 'violated' };
    }
    if (kindOfProperty(property) === 'safety') return { verdict: 'holds' };
    if (violation || stopped) return unfinished;
    if (!cycles)
      return { verdict: 'holds', reason: 'There is no deadlock. Cycles were not looked for.' };
    if (exceeded.size === 0) return { verdict: 'holds' };
    return incomplete(
      `${cutOff(exceeded)} before it is known how they end. Raise it if the value is finite, or else ` +
        'declare the value among the "counters", or check only --safety.',
    );
  };
  return Object.fromEntries(
    model.setup.properties.map((property) => [property.name, verdictOf(property)]),
  );
}
