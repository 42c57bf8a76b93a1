import type { Message } from '../../core/index.js';
import { isCount } from '../wire/frame.js';
import type { Instances, Section } from './instances.js';
import type { Settings } from '../settings.js';

export const NAME_LENGTH_MAX = 1024;

/** One message of the chart on its way through a link. */
export interface Packet {
  section?: Section;
  /** Absent where the packet only makes a new name known. */
  message?: Message;
  /** The sender's Lamport clock, from which a chart without terms or tokens gets them. */
  clock?: number;
}

function matches(message: Message, sample: object | undefined): boolean {
  if (!sample) return false;
  for (const key in sample) {
    const kind = typeof sample[key as keyof object];
    if (kind === 'number' ? !isCount(message[key]) : typeof message[key] !== kind) return false;
  }
  return true;
}

/** Whether a peer's packet may be given to the chart. */
export function isPacket(
  value: unknown,
  { hosting }: Settings,
  instances: Instances,
): value is Packet {
  if (typeof value !== 'object' || value === null) return false;
  const { section, message, clock = 0 } = value as Packet;
  const isName = typeof section === 'string' && section.length <= NAME_LENGTH_MAX;
  if (!(isName || section === undefined) || !instances.hostOf(section) || !isCount(clock))
    return false;
  if (message === undefined) return isName;
  // Events of the application, the host and the timers begin in lower case, and no peer sends them.
  if (typeof message?.type !== 'string' || /^\p{Ll}/u.test(message.type)) return false;
  if (!hosting) return true;
  const sample = hosting.messages.find(({ type }) => type === message.type);
  return matches(message, sample);
}
