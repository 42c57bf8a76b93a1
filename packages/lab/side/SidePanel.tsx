/** Beside the network: what can happen next, what has happened, and what it has cost. */
import { useLayoutEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import {
  processName,
  timerName,
  type Algorithm,
  type Move,
  type ProcessMove,
} from '../../core/index.js';
import { formatNumber } from '../../core/format-number.js';
import { messageText, narrate } from '../../render/story.js';
import { measure, metricRows, moveName } from '../../sim/index.js';
import type { Branch } from '../model/branch.js';
import { Segments } from '../ui/controls.js';
import { useKeys, useLab } from '../ui/hooks.js';

interface Props {
  branch: Branch;
  position: number;
  next?: readonly ProcessMove[];
}

const MOVES_MAX = 40;
/** A longer story than `whole` shows a page of steps, and so many of those before and after it. */
const STORY = { whole: 200, page: 6, margin: 8 };

const identityOf = (move: Move): string => `${moveName(move)} ${'id' in move ? move.id : ''}`;

function wordsOf(move: ProcessMove): [verb: string, object: string, rest?: string] {
  if (move.kind === 'deliver')
    return ['receives', move.message.type, `from ${processName(move.from)}`];
  if (move.kind === 'timeout')
    return [move.early ? 'times out early' : 'times out', timerName(move.timer)];
  if (move.kind === 'application') return ['', messageText(move.event)];
  const { type, id, name, value } = move.event;
  if (type === 'drawn') return ['draws', String(value), `for ${name}`];
  if (type === 'ready') return ['is', type];
  return ['', type, typeof id === 'number' ? processName(id) : undefined];
}

function NextMoves({ branch, position, next }: Props): ReactNode {
  const lab = useLab();
  const coming = branch.trace.steps[position];
  const recorded = next?.findIndex((move) => coming && identityOf(move) === identityOf(coming));
  const choose = (index: number): void => {
    if (index === recorded) lab.stepBy(1);
    else if (next?.[index]) lab.act(next[index]);
  };
  useKeys(Object.fromEntries([...'123456789'].map((key, index) => [key, () => choose(index)])));
  if (!next) return <p className="empty">Finding what can happen…</p>;
  if (next.length === 0)
    return (
      <p className="empty">
        Nothing is left to happen. Click a process to make a request or a fault.
      </p>
    );
  return (
    <>
      <p className="hint">Choose what happens next.</p>
      <ol className="moves" aria-label="Next moves">
        {next.slice(0, MOVES_MAX).map((move, index) => {
          const [verb, object, rest] = wordsOf(move);
          return (
            <li key={move.kind === 'deliver' ? move.id : `at ${index}`}>
              <button
                aria-label={moveName(move)}
                aria-current={index === recorded}
                onClick={() => choose(index)}
              >
                <kbd>{index < 9 ? index + 1 : '·'}</kbd>
                <span>
                  <strong>{processName(move.node)}</strong> {verb} <code>{object}</code> {rest}
                  {move.section !== undefined && ` in ${move.section}`}
                </span>
              </button>
            </li>
          );
        })}
      </ol>
      {next.length > MOVES_MAX && (
        <p className="hint">And {formatNumber(next.length - MOVES_MAX)} more: click a message.</p>
      )}
    </>
  );
}

function Story({ branch: { trace, reactions }, position }: Props): ReactNode {
  const lab = useLab();
  const list = useRef<HTMLOListElement>(null);
  const isWhole = trace.steps.length <= STORY.whole;
  const first = isWhole ? 0 : Math.max(0, position - (position % STORY.page) - STORY.margin);
  const sentences = useMemo(
    () =>
      trace.steps
        .slice(first, isWhole ? undefined : first + STORY.page + 2 * STORY.margin)
        .map((step, nth) => narrate(step, reactions[first + nth])),
    [trace, reactions, first, isWhole],
  );
  useLayoutEffect(() => {
    const [scroller, line] = [
      list.current!.parentElement!,
      list.current!.querySelector<HTMLElement>('[aria-current=true]'),
    ];
    scroller.scrollTop = line
      ? line.offsetTop - (scroller.clientHeight - line.offsetHeight) / 2
      : 0;
  }, [position, trace]);
  return (
    <ol className="story" aria-label="Story" ref={list}>
      {sentences.map((sentence, nth) => {
        const step = first + nth + 1;
        return (
          <li key={nth} className={step > position ? 'later' : undefined}>
            {step - 1 === trace.violation?.cycleStart && (
              <p className="cycle">↻ From here the steps can repeat for ever</p>
            )}
            <button aria-current={step === position} onClick={() => lab.seek(step)}>
              <small>{step}</small>
              <span>{sentence}</span>
            </button>
          </li>
        );
      })}
    </ol>
  );
}

function Metrics({ branch: { trace, algorithm }, position }: Props): ReactNode {
  const whole = useMemo(() => measure(trace.steps), [trace]);
  const sofar = useMemo(() => measure(trace.steps.slice(0, position)), [trace, position]);
  const [rows, now] = [whole, sofar].map((metrics) =>
    metricRows(algorithm ?? ({} as Algorithm), metrics),
  );
  const types = Object.entries(whole.messages.byType).map(([type, count]) => (
    <tr key={type} className="part">
      <th scope="row">{type}</th>
      <td>
        {Object.hasOwn(sofar.messages.byType, type) ? formatNumber(sofar.messages.byType[type]) : 0}
      </td>
      <td>{formatNumber(count)}</td>
    </tr>
  ));
  const { nodes, delay } = trace.scenario;
  const mean = (value = '–'): string => value.split(' ')[0];
  return (
    <table className="metrics">
      <caption>
        n = {nodes.length}. A message takes{' '}
        {delay.min === delay.max ? delay.min : `${delay.min} to ${delay.max}`}. Times are means.
      </caption>
      <thead>
        <tr>
          <td />
          <th scope="col">so far</th>
          <th scope="col">in all</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ name, value, formula }, index) => [
          <tr key={name}>
            <th scope="row">
              {name}
              {formula && (
                <small>
                  textbook: <b>{formula}</b>
                </small>
              )}
            </th>
            <td>{mean(now.find((row) => row.name === name)?.value)}</td>
            <td title={value}>{mean(value)}</td>
          </tr>,
          index === 0 && types,
        ])}
      </tbody>
    </table>
  );
}

const TABS = { next: NextMoves, story: Story, metrics: Metrics };

export function SidePanel(props: Props): ReactNode {
  const [chosen, setTab] = useState<keyof typeof TABS>();
  const { algorithm, trace } = props.branch;
  const names = { ...(algorithm && { next: 'Next' }), story: 'Story', metrics: 'Metrics' };
  const usual =
    algorithm && !(trace.violation && props.branch.choices.length === 0) ? 'next' : 'story';
  const tab = chosen && chosen in names ? chosen : usual;
  const Body = TABS[tab];
  return (
    <section className="panel side-panel" aria-label="Moves, story and metrics">
      <header>
        <Segments label="Show" names={names} value={tab} onChange={setTab} />
      </header>
      <div className="frame">
        <div className="scroller" key={tab}>
          <Body {...props} />
        </div>
      </div>
    </section>
  );
}
