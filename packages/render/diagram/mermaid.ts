/** A space-time diagram as a Mermaid sequence diagram. */
import type { Diagram, DiagramSpan } from '../../core/causality/diagram.js';
import { Causality } from '../../core/causality/causality.js';
import { stampOf, type DiagramLayoutOptions } from './layout.js';
import { escapeMermaid } from '../mermaid.js';

const SPAN_WORDS: Record<DiagramSpan['kind'], [start: string, end?: string]> = {
  holding: ['enters', 'leaves'],
  leader: ['leader'],
  crashed: ['crashed', 'recovers'],
  paused: ['paused', 'resumes'],
  partition: ['partition', 'healed'],
};

/**
 * Mermaid's arrows are level, so each stands where its message is received, lost or, if it is
 * still in flight, sent. Mermaid draws only so much: see `mermaidWarning`.
 */
export function diagramMermaid(
  diagram: Diagram,
  { timestamps = 'none' }: Pick<DiagramLayoutOptions, 'timestamps'> = {},
): string {
  const { processes, events, messages, spans } = diagram;
  const causality = new Causality(diagram);
  const stepOf = (event: number): number => events[event].step ?? event;
  const lines: { step: number; text: string }[] = [];
  const note = (step: number, process: number | undefined, text: string): void => {
    const over = process === undefined ? `p0,p${processes.length - 1}` : `p${process}`;
    lines.push({ step, text: `Note over ${over}: ${escapeMermaid(text)}` });
  };

  for (const { send, receive, to, type, lostAt } of messages) {
    if (receive === undefined && lostAt === undefined) continue;
    const [step, arrow] = receive === undefined ? [lostAt ?? 0, '--x'] : [stepOf(receive), '->>'];
    const text =
      escapeMermaid(type ?? events[send].name) + (receive === undefined ? ' (lost)' : '');
    // A message can be lost in the step that sends it.
    const after = step === stepOf(send) ? 0.5 : 0;
    lines.push({ step: step + after, text: `p${events[send].process}${arrow}p${to}: ${text}` });
  }
  events.forEach(({ name, caption, process }, event) => {
    const stamp = stampOf(causality, timestamps, event);
    // An event with a caption is the receipt of a message, whose arrow has said all but the stamp.
    if (caption === undefined || stamp) note(stepOf(event), process, `${caption ?? name} ${stamp}`);
  });
  for (const { send, receive, to, type = '', lostAt } of messages) {
    if (receive !== undefined || lostAt !== undefined) continue;
    const text = `p${events[send].process}--)p${to}: ${escapeMermaid(type)} (in flight)`;
    lines.push({ step: stepOf(send), text });
  }
  for (const { kind, process, start, end, label = '' } of spans) {
    const [begins, ends] = SPAN_WORDS[kind];
    note(start, process, `${(kind === 'leader' && diagram.legend?.leader) || begins} ${label}`);
    if (ends && end !== undefined)
      note(end, process, kind === 'holding' ? `${ends} ${label}` : ends);
  }
  const participants = processes.map((name, n) => `participant p${n} as ${escapeMermaid(name)}`);
  const body = lines.sort((a, b) => a.step - b.step).map(({ text }) => text);
  return `${['sequenceDiagram', ...participants, ...body].join('\n  ')}\n`;
}
