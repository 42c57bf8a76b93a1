import { messageOf, type Message } from '../../core/index.js';
import type { Reaction } from '../../semantics/index.js';
import { inspectorObserver } from '../../inspect/index.js';
import type { Group } from '../group/group.js';
import type { Section } from './instances.js';
import type { Report } from '../problems.js';
import type { Settings } from '../settings.js';

export type Inspection = (section: Section, event: Message | undefined, reaction: Reaction) => void;

const BACKLOG_MAX = 2000;

/** Shows a node's steps, and its messages to and from its peers, in the XState inspector. */
export function inspection(
  settings: Settings,
  group: Group,
  report: Report,
): Inspection | undefined {
  const { inspect, input } = settings;
  if (!inspect) return undefined;
  const observer = inspectorObserver(inspect, {
    nameOf: (node) => group.nameOf(node),
    backlogMax: BACKLOG_MAX,
  });
  const show: Inspection = (section, event, reaction) => {
    const at = { node: input.id, section, time: Date.now() };
    if (!event) {
      observer.started(input.id, section, reaction.snapshot, undefined, reaction.children);
    } else if (typeof event.from === 'number') {
      observer.stepped(
        { ...at, kind: 'deliver', id: 0, from: event.from, message: event },
        reaction,
      );
    } else if (reaction.transitions.length > 0) {
      observer.stepped({ ...at, kind: 'host', event }, reaction);
    }
    for (const { to, message } of reaction.sends) {
      observer.stepped(
        { ...at, node: to, kind: 'deliver', id: 0, from: input.id, message },
        undefined,
      );
    }
  };
  return (section, event, reaction) => {
    try {
      show(section, event, reaction);
    } catch (cause) {
      report({ kind: 'callback', message: `The inspector failed: ${messageOf(cause)}`, cause });
    }
  };
}
