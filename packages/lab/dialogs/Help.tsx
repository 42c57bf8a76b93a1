import type { ReactNode } from 'react';
import { BLANK, type Appearance } from '../network/appearance.js';
import { ProcessMark } from '../network/ProcessMark.js';
import { Dialog } from '../ui/controls.js';

const KEYS = [
  ['Space', 'Play or pause'],
  ['← →', 'Step back or on; ten steps with Shift'],
  ['Home End', 'To the start or the end'],
  ['1 … 9', 'Make that one of the next moves'],
  ['↑ ↓', 'Move among the processes, messages or moves that Tab has reached'],
  ['Enter', 'Choose one; in the diagram, select an event, and then move by the arrows'],
  ['Esc', 'Clear the selection, or shrink a view'],
];

const SYMBOLS: Partial<Appearance>[] = [
  { state: 'waits', tone: 'waiting' },
  { state: 'holds', tone: 'holding' },
  { state: 'leads', tone: 'leader', marks: ['leader'] },
  { state: 'crashed', tone: 'crashed' },
  { state: 'token', marks: ['token'] },
  { state: 'timer', hasTimer: true },
];

export const Help = ({ onClose }: { onClose(): void }): ReactNode => (
  <Dialog title="Keys and symbols" className="help" onClose={onClose}>
    <div className="body">
      <dl>
        {KEYS.map(([keys, meaning]) => (
          <div key={keys}>
            <dt>
              {keys.split(' ').map((key) => (key === '…' ? key : <kbd key={key}>{key}</kbd>))}
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
      <div inert>
        <svg className="network" viewBox="0 0 450 90">
          {SYMBOLS.map((symbol, index) => (
            <ProcessMark
              key={index}
              id={index + 1}
              name=""
              position={{ x: 38 + 75 * index, y: 40, side: 'below', lean: 0, reach: 75 }}
              radius={20}
              room={1}
              appearance={{ ...BLANK, ...symbol }}
              className=""
              isTabStop={false}
              onPick={onClose}
            />
          ))}
        </svg>
      </div>
      <p>
        Click a process to make a request or a fault there, a message to deliver or drop it, and an
        event of the space-time diagram to shade its past and its future. Acting in the past starts
        a branch. Drop a file on the page to open it.
      </p>
    </div>
  </Dialog>
);
