/** The player's controls, and the sentence of the step just taken. */
import {
  ChevronFirst,
  ChevronLast,
  GitBranch,
  Pause,
  Play,
  StepBack,
  StepForward,
} from 'lucide-react';
import { useEffect, useMemo, useState, type CSSProperties, type ReactNode } from 'react';
import { formatNumber } from '../../core/format-number.js';
import { narrateStart } from '../../render/story.js';
import { canSteer, type Branch, type Choice } from '../model/branch.js';
import type { RunDocument } from '../model/document.js';
import { isSameBranch } from '../model/lab.js';
import { moveText, sentenceOf } from '../model/sentence.js';
import { IconButton } from '../ui/controls.js';
import { useKeys, useLab } from '../ui/hooks.js';

interface Props {
  doc: RunDocument;
  position: number;
  playing: boolean;
}

const BREACHES_MAX = 50;
const STEP_MS = 1100;
const SPEEDS = [0.5, 1, 2, 4, 10, 40];

function branchName(choices: readonly Choice[], branch: Branch): string {
  const last = choices.at(-1);
  if (!last) return 'The first run';
  const count = choices.length > 1 ? ` (${choices.length} moves)` : '';
  return `${moveText(last.move, branch)} at step ${last.position + 1}${count}`;
}

/** Branches that end in the same move are numbered. */
const numbered = (names: string[]): string[] =>
  names.map((name, index) => {
    const before = names.slice(0, index).filter((other) => other === name).length;
    return before > 0 ? `${name}, no. ${before + 1}` : name;
  });

function Branches({ doc }: Props): ReactNode {
  const lab = useLab();
  const branches = [[], ...doc.branches];
  const chosen = useMemo(
    () => branches.findIndex((each) => isSameBranch(each, doc.branch.choices)),
    [doc],
  );
  return (
    <label className="branches">
      <GitBranch />
      <select
        aria-label="Branch"
        value={chosen}
        onChange={({ target }) => lab.switchTo(branches[Number(target.value)])}
      >
        {numbered(branches.map((each) => branchName(each, doc.branch))).map((name, index) => (
          <option key={index} value={index}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

function Scrubber({ doc: { branch }, position }: Props): ReactNode {
  const lab = useLab();
  const { steps, violation } = branch.trace;
  const place = (step: number): CSSProperties =>
    ({ '--place': step / (steps.length || 1) }) as CSSProperties;
  return (
    <div className="scrubber" style={place(position)}>
      <input
        type="range"
        aria-label="Position"
        aria-valuetext={`Step ${position} of ${steps.length}`}
        min={0}
        max={steps.length}
        value={position}
        onChange={({ target }) => lab.seek(Number(target.value))}
      />
      {branch.choices.map((choice) => (
        <i key={choice.position} className="choice" style={place(choice.position + 1)} />
      ))}
      {violation?.cycleStart !== undefined && (
        <i className="cycle" style={place(violation.cycleStart)} />
      )}
      {branch.breaches.slice(0, BREACHES_MAX).map(({ from, to }, nth) => (
        <i
          key={nth}
          className="breach"
          style={{ ...place(from), '--length': (to - from) / steps.length } as CSSProperties}
        />
      ))}
      {violation?.kind === 'liveness' && position < steps.length && (
        <i className="violation" style={place(steps.length)} />
      )}
    </div>
  );
}

export function PlaybackBar(props: Props): ReactNode {
  const { doc, position, playing } = props;
  const { trace, timeline } = doc.branch;
  const lab = useLab();
  const [speed, setSpeed] = useState(1);
  const [step, end] = [trace.steps[position - 1], trace.steps.length];
  useEffect(() => {
    if (!playing) return;
    lab.tick();
    const timer = setInterval(() => lab.tick(), STEP_MS / speed);
    return () => clearInterval(timer);
  }, [lab, playing, speed]);
  useKeys({
    ' ': () => lab.toggle(),
    ArrowRight: ({ shiftKey }) => lab.stepBy(shiftKey ? 10 : 1),
    ArrowLeft: ({ shiftKey }) => lab.stepBy(shiftKey ? -10 : -1),
    Home: () => lab.seek(0),
    End: () => lab.seek(end),
  });
  const isAlone = doc.branch.algorithm?.standalone;
  const starts = trace.initial.flatMap(({ node, outputs }) =>
    outputs ? narrateStart(node, outputs, doc.branch) : [],
  );
  const start =
    starts.join(' ') || `${isAlone ? 'The machine has' : 'The processes have'} started.`;
  const invitation =
    end > 0
      ? `Press play${canSteer(doc.branch) ? ', step with the arrow keys, or choose a move' : ', or step with the arrow keys'}.`
      : isAlone
        ? 'Send it an event.'
        : 'Click a process to make a request.';
  return (
    <footer className="playback">
      <p className="sentence" role="status" tabIndex={0} aria-live={playing ? 'off' : 'polite'}>
        {step ? (
          sentenceOf(doc.branch, position - 1)
        ) : (
          <span>
            {isAlone && timeline.at(0).processes[0].instances[0].isOver
              ? 'The machine stops as it starts.'
              : `${start} ${invitation}`}
          </span>
        )}
      </p>
      <div className="buttons">
        <IconButton
          icon={ChevronFirst}
          label="To the start"
          disabled={position === 0}
          onClick={() => lab.seek(0)}
        />
        <IconButton
          icon={StepBack}
          label="Step back"
          disabled={position === 0}
          onClick={() => lab.stepBy(-1)}
        />
        <IconButton
          icon={playing ? Pause : Play}
          label={playing ? 'Pause the run' : 'Play'}
          className="primary play"
          disabled={end === 0}
          onClick={() => lab.toggle()}
        />
        <IconButton
          icon={StepForward}
          label="Step"
          disabled={position === end}
          onClick={() => lab.stepBy(1)}
        />
        <IconButton
          icon={ChevronLast}
          label="To the end"
          disabled={position === end}
          onClick={() => lab.seek(end)}
        />
      </div>
      <Scrubber {...props} />
      <div className="readout">
        <span className="count">
          Step <b>{formatNumber(position)}</b> of {formatNumber(end)} · time{' '}
          {formatNumber(step?.time ?? 0)}
        </span>
        <select
          aria-label="Speed"
          value={speed}
          onChange={({ target }) => setSpeed(Number(target.value))}
        >
          {SPEEDS.map((each) => (
            <option key={each} value={each}>
              {each}×
            </option>
          ))}
        </select>
        {doc.branches.length > 0 && <Branches {...props} />}
      </div>
    </footer>
  );
}
