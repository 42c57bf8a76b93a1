/** The scenario's flags as a form. They are typed as on the command line. */
import { useState, type ReactNode } from 'react';
import {
  messageOf,
  resolveScenario,
  type Algorithm,
  type ResolvedScenario,
} from '../../core/index.js';
import { SCENARIO_FLAGS } from '../../formats/flags.js';
import { faultsText, scenarioWith, withFlags } from '../model/source.js';
import type { RunDocument } from '../model/document.js';
import { Dialog } from '../ui/controls.js';
import { useLab } from '../ui/hooks.js';

const FIELDS = [
  'nodes',
  'requests',
  'start',
  'down',
  'delay',
  'hold',
  'think',
  'until',
  'sections',
  'property',
  'faults',
] as const;

/** What the run has at present, for the fields that are empty. */
function currentOf(scenario: ResolvedScenario): Partial<Record<string, string>> {
  const { nodes, requests, delay, hold, think, down, sections, faults, options } = scenario;
  return {
    nodes: nodes.every((id, index) => id === index + 1) ? `${nodes.length}` : `${nodes}`,
    requests: new Set(requests).size === 1 ? `${requests[0]}` : `${requests}`,
    delay: delay.min === delay.max ? `${delay.min}` : `${delay.min}..${delay.max}`,
    hold: `${hold}`,
    think: `${think}`,
    down: `${down}`,
    sections: `${sections}`,
    faults: faultsText(faults),
    ...Object.fromEntries(
      Object.entries(options).map(([name, value]) => [`option.${name}`, JSON.stringify(value)]),
    ),
  };
}

export function Settings({
  doc,
  algorithm,
  onClose,
}: {
  doc: RunDocument;
  algorithm: Algorithm;
  onClose(): void;
}): ReactNode {
  const lab = useLab();
  const [flags, setFlags] = useState(doc.source.flags ?? {});
  const [problem, setProblem] = useState<string>();
  const current = currentOf(doc.branch.trace.scenario);
  const fields = [
    ...FIELDS.map((name) => [name, SCENARIO_FLAGS[name][1]]),
    ...Object.entries(algorithm.options ?? {}).map(([name, { description }]) => [
      name === 'quorums' ? name : `option.${name}`,
      description,
    ]),
  ];
  const apply = (event: { preventDefault(): void }): void => {
    event.preventDefault();
    const source = withFlags(doc.source, flags);
    try {
      resolveScenario(algorithm, scenarioWith(source.flags, doc.base));
    } catch (error) {
      return setProblem(messageOf(error));
    }
    onClose();
    void lab.open({ source });
  };
  return (
    <Dialog title="Settings" className="settings" onClose={onClose}>
      <form onSubmit={apply}>
        <div className="body">
          {fields.map(([name, description]) => (
            <label key={name} className={`field ${name}`}>
              {name.replace('option.', '')}
              <input
                name={name}
                value={flags[name] ?? ''}
                placeholder={current[name]}
                autoComplete="off"
                onChange={({ target }) => setFlags({ ...flags, [name]: target.value })}
              />
              <small>{description}</small>
            </label>
          ))}
        </div>
        <footer>
          <p className="problem" role="alert">
            {problem}
          </p>
          <button className="primary">Run</button>
        </footer>
      </form>
    </Dialog>
  );
}
