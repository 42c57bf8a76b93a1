/** The banner of a violation: which property, at which steps, and why. */
import { OctagonAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatNumber } from '../../core/format-number.js';
import { propertiesOf } from '../../core/index.js';
import { breachesAt, type Branch, type Breach } from '../model/branch.js';
import { waitsText, type WaitEdge } from '../network/waits.js';
import { Banner } from '../ui/Banner.js';
import { useLab } from '../ui/hooks.js';

interface Props {
  branch: Branch;
  position: number;
  waits: readonly WaitEdge[];
}

const STRETCHES_MAX = 3;

/** When a safety property is false, and whether it comes true again. */
function whenText(breaches: readonly Breach[], end: number): string {
  const stretches = breaches.slice(0, STRETCHES_MAX).map(({ from, to }) => {
    if (to === 0) return 'from the start';
    if (from === to) return `at step ${formatNumber(from)}`;
    return `from step ${formatNumber(from)} to ${to === end ? 'the end' : formatNumber(to)}`;
  });
  const more = breaches.length > STRETCHES_MAX ? ['later again'] : [];
  const last = breaches.at(-1)!.to;
  const mended =
    last < end ? ` From step ${formatNumber(last + 1)} on, the property holds again.` : '';
  return `This is so ${[...stretches, ...more].join(' and ')}.${mended}`;
}

/** A record does not tell how long the property stays false, and an older one not since when. */
const recordedWhenText = ({ violation, from }: Breach): string =>
  `This is so ${violation.step === undefined ? 'by' : 'at'} step ${formatNumber(from)}.`;

function livenessText({ branch, waits }: Props): string {
  const {
    algorithm,
    trace: { violation, steps },
    timeline,
  } = branch;
  const { property, explanation, cycleStart } = violation!;
  const isExplained =
    algorithm && propertiesOf(algorithm).some(({ name, explain }) => name === property && explain);
  const crashed = timeline
    .at(steps.length)
    .processes.flatMap(({ id, status }) => (status === 'crashed' ? id : []));
  const why = isExplained || waits.length === 0 ? explanation : waitsText(waits, branch, crashed);
  return cycleStart === undefined
    ? why
    : `${why} Steps ${cycleStart + 1} to ${steps.length} can repeat for ever.`;
}

export function Violated(props: Props): ReactNode {
  const { branch, position } = props;
  const { algorithm, trace, breaches } = branch;
  const lab = useLab();
  const end = trace.steps.length;
  const [present] = breachesAt(branch, position);
  const breach: Breach | undefined =
    present ?? breaches.find(({ from }) => from > position) ?? breaches[0];
  const { property, explanation } = breach?.violation ?? trace.violation!;
  const ofProperty = breaches.filter(({ violation }) => violation.property === property);
  const text = breach
    ? `${explanation.replace(/(?<![.!?])$/, '.')} ${algorithm ? whenText(ofProperty, end) : recordedWhenText(breach)}`
    : livenessText(props);
  const isReached = breach ? breach === present : position === end;
  const step = breach?.from ?? end;
  const claim =
    algorithm && propertiesOf(algorithm).find(({ name }) => name === property)?.description;
  return (
    <Banner
      icon={OctagonAlert}
      className={`violation ${isReached ? 'reached' : ''}`}
      role="alert"
      hint={claim}
      title={`${algorithm ? 'Violated' : 'Recorded as violated'}: ${property}`}
      text={text}
    >
      <button onClick={() => lab.seek(isReached ? 0 : step)}>
        {isReached ? 'From the start' : `Go to step ${formatNumber(step)}`}
      </button>
    </Banner>
  );
}
