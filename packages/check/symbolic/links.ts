/**
 * A link is the two channels between two processes. It keeps which messages are in flight, but neither
 * their order nor their number, and it keeps one fact about time.
 *
 * Say that a process arms a timer that outlasts a round trip. If its channel to a peer holds anything,
 * then the peer gets some message within one delay. If the channel back holds anything after that, then
 * the process gets some message within another. So the timer cannot fire before those two deliveries.
 */
import { isLost, lossesAmong, mayReport, NONE } from '../../semantics/index.js';

/** Each message that a channel carries has a bit, so one more makes four times as many links. */
export const MESSAGES_PER_CHANNEL_MAX = 6;
const MESSAGES = (1 << MESSAGES_PER_CHANNEL_MAX) - 1;
/** The timers of this end wait for a delivery to the peer, or for one from it. */
const AWAITS_PEER = MESSAGES + 1;
const AWAITS_REPLY = AWAITS_PEER << 1;
const AWAITS = AWAITS_PEER | AWAITS_REPLY;
const CRASHED = AWAITS_REPLY << 1;
const END_BITS = MESSAGES_PER_CHANNEL_MAX + 3;

/** A process, with the messages that are on their way to it. */
type End = number;
/** Whether a process has the lower index of the two. */
type IsLower = boolean;

const join = (isLower: IsLower, own: End, peer: End): number =>
  isLower ? own | (peer << END_BITS) : peer | (own << END_BITS);
const endOf = (link: number, isLower: IsLower): End =>
  isLower ? link & ((1 << END_BITS) - 1) : link >> END_BITS;

export const emptyLink = (isLowerDown: boolean, isHigherDown: boolean): number =>
  join(true, isLowerDown ? CRASHED : 0, isHigherDown ? CRASHED : 0);

export const messagesTo = (link: number, isLower: IsLower): number =>
  endOf(link, isLower) & MESSAGES;

export const maySuspect = (link: number, isLower: IsLower): boolean =>
  (endOf(link, !isLower) & CRASHED) !== 0 && mayReport('suspect', messagesTo(link, isLower) !== 0);

/** What one move of a process has to do with one of its links. */
export interface LinkUse {
  cause?: 'timeout' | 'suspect' | 'crash';
  /** As bits. */
  receives: number;
  sends: number;
  /** Whether its timers now begin to wait for a round trip, or cease to. */
  wait?: 'begins' | 'ends';
}

/** What a link may be after a move. A crash may lose any of the process's messages. */
export function linksAfter(link: number, isLower: IsLower, use: LinkUse): number[] {
  const { cause, receives, sends, wait } = use;
  let [own, peer] = [endOf(link, isLower), endOf(link, !isLower)];
  if (cause === 'crash')
    return lossesAmong(peer & MESSAGES).map((left) =>
      join(isLower, CRASHED, left | (peer & CRASHED)),
    );
  if (cause === 'timeout' && own & AWAITS) return [];
  if (cause === 'suspect' && !maySuspect(link, isLower)) return [];
  if (receives && !(own & receives)) return [];
  if (!isLost(NONE, 0, 1, (peer & CRASHED) !== 0)) peer |= sends;
  if (receives) {
    own &= ~AWAITS_REPLY;
    if (peer & AWAITS_PEER) peer = awaitingReply(peer & ~AWAITS);
  }
  // The message may have been the last of its kind, or not.
  return (receives ? [own, own & ~receives] : [own]).map((end) => {
    if (wait) end &= ~AWAITS;
    if (wait === 'begins') end = peer & MESSAGES ? end | AWAITS_PEER : awaitingReply(end);
    return join(isLower, end, peer);
  });
}

const awaitingReply = (end: End): End => (end & MESSAGES ? end | AWAITS_REPLY : end);
