/** The scenario's flags as a form. They are typed as on the command line. */
import { useState, type ReactNode } from 'react';
import { messageOf, QuorateError, resolveScenario, type Algorithm } from '../../core/index.js';
import { SCENARIO_FLAGS } from '../../formats/flags.js';
import { focusPlayer } from '../browser/focus.js';
import type { RunDocument } from '../model/document.js';
import { checkSize } from '../model/limits.js';
import { changed, currentFlags, flagOfOption, flagsOf, idleFlags } from '../model/settings.js';
import { scenarioWith, type Flags } from '../model/source.js';
import { Dialog } from '../ui/controls.js';
import { useLab } from '../ui/hooks.js';

interface Props {
  doc: RunDocument;
  algorithm: Algorithm;
  onClose(): void;
}

// prettier-ignore
const FIELDS = [
  'nodes', 'requests', 'start', 'down', 'delay', 'jitter', 'hold', 'think', 'until', 'sections',
  'property', 'faults',
] as const;

/** A plain machine has no network. */
const PLAIN_FIELDS = {
  requests: 'how many outside events the seed sends',
  until: SCENARIO_FLAGS.until[1],
  property: SCENARIO_FLAGS.property[1],
};

export function Settings({ doc, algorithm, onClose }: Props): ReactNode {
  const lab = useLab();
  const [before] = useState((): Flags => ({ ...currentFlags(doc), algorithm: algorithm.name }));
  const [texts, setTexts] = useState(before);
  const [problem, setProblem] = useState<string>();
  const usual = resolveScenario(algorithm);
  const defaults = flagsOf({ ...usual, requests: Math.max(...usual.requests) });
  const fields = [
    ...(algorithm.standalone ? [] : [['algorithm', 'run these settings on another algorithm']]),
    ...(algorithm.standalone
      ? Object.entries(PLAIN_FIELDS)
      : FIELDS.map((name) => [name, SCENARIO_FLAGS[name][1]])),
    ...Object.entries(algorithm.options ?? {}).map(([name, { description }]) => [
      flagOfOption(name),
      description,
    ]),
  ];
  const apply = async (): Promise<void> => {
    const { algorithm: other, ...changes } = Object.fromEntries(
      Object.entries(texts).filter(([name, text]) => text.trim() !== (before[name] ?? '').trim()),
    );
    if (other === undefined && Object.keys(changes).length === 0) return;
    const source = changed(doc, changes);
    if (other !== undefined) return lab.amend({ ...source, algorithm: other.trim() || undefined });
    const scenario = scenarioWith(source.flags, doc.base);
    checkSize(scenario);
    const [idle] = idleFlags(algorithm, changes, resolveScenario(algorithm, scenario));
    if (idle) throw new QuorateError(idle);
    await lab.amend(source);
  };
  const submit = (event: { preventDefault(): void }): void => {
    event.preventDefault();
    apply()
      .then(onClose)
      .then(focusPlayer, (error) => setProblem(messageOf(error)));
  };
  return (
    <Dialog title="Settings" className="settings" onClose={onClose}>
      <form onSubmit={submit}>
        <div className="body">
          {fields.map(([name, description]) => (
            <label key={name} className={`field ${name}`}>
              {name.replace('option.', '')}
              <input
                name={name}
                value={texts[name] ?? ''}
                placeholder={defaults[name]}
                autoComplete="off"
                aria-invalid={problem?.startsWith(`${name}:`)}
                onChange={({ target }) => setTexts({ ...texts, [name]: target.value })}
              />
              <small>{description}</small>
            </label>
          ))}
        </div>
        <div className="actions">
          <p className="problem" role="alert">
            {problem}
          </p>
          <button className="primary">Run</button>
        </div>
      </form>
    </Dialog>
  );
}
