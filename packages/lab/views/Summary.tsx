/** Above the views: what is being run, and how the run turns out. */
import { CircleCheck, CircleHelp, OctagonAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { propertiesOf } from '../../core/index.js';
import { formatNumber } from '../../core/format-number.js';
import type { Branch } from '../model/branch.js';
import { faultsText } from '../model/source.js';
import type { RunDocument } from '../model/document.js';
import { useLab } from '../ui/hooks.js';

function Outcome({ branch: { algorithm, trace } }: { branch: Branch }): ReactNode {
  if (trace.verdict === 'incomplete') {
    return (
      <p className="outcome incomplete">
        <CircleHelp /> Incomplete: the run stops before its work is done
      </p>
    );
  }
  const judged = (algorithm ? propertiesOf(algorithm) : []).filter(
    ({ name, sometimes }) => !sometimes && (trace.scenario.property ?? name) === name,
  );
  return (
    <p
      className="outcome holds"
      title={judged.map(({ name, description = '' }) => `${name}: ${description}`).join('\n')}
    >
      <CircleCheck /> Holds in this run{judged.length > 0 && ': '}
      {judged.map(({ name }) => name).join(', ')}
    </p>
  );
}

function Violated({
  branch: { algorithm, trace },
  position,
}: {
  branch: Branch;
  position: number;
}): ReactNode {
  const lab = useLab();
  const { property, explanation, cycleStart } = trace.violation!;
  const claim =
    algorithm && propertiesOf(algorithm).find(({ name }) => name === property)?.description;
  const end = trace.steps.length;
  return (
    <div className={`banner violation ${position === end ? 'reached' : ''}`} role="alert">
      <OctagonAlert />
      <p>
        <strong title={claim}>Violated: {property}</strong> {explanation}
        {cycleStart !== undefined && ` Steps ${cycleStart + 1} to ${end} can repeat for ever.`}
      </p>
      <button onClick={() => lab.seek(position === end ? 0 : end)}>
        {position === end ? 'From the start' : `Go to step ${formatNumber(end)}`}
      </button>
    </div>
  );
}

export function Summary({ doc, position }: { doc: RunDocument; position: number }): ReactNode {
  const { branch, title, description } = doc;
  const { algorithm, trace, cutShort } = branch;
  const faults = faultsText(trace.scenario.faults);
  const assumed = algorithm?.assumptions?.join(', ');
  return (
    <div className="summary">
      <div className="about">
        <p>
          {title && <strong>{title}. </strong>}
          {description ?? algorithm?.description}
          {!description && assumed && <span> Assumes: {assumed}.</span>}
          {!description && algorithm?.lesson && <em> A lesson: {algorithm.lesson.flaw}</em>}
          {faults && <span> Faults allowed: {faults}.</span>}
          {!algorithm &&
            `This lab does not have “${trace.algorithm}”, so it shows only what the trace holds. To see the chart and to act, add --algorithm FILE to “quorate lab”.`}
        </p>
        {!trace.violation && <Outcome branch={branch} />}
      </div>
      {trace.violation && <Violated branch={branch} position={position} />}
      {cutShort && (
        <div className="banner error" role="alert">
          <OctagonAlert />
          <p>
            <strong>The run was stopped</strong> {cutShort}
          </p>
        </div>
      )}
    </div>
  );
}
