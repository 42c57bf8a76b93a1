/** The parts of the text by which local states are compared. */
import { identityOf, messageOf, valueKey, type KeyWriter } from '../../core/index.js';
import { reportsSnapshots } from '../../core/xstate/index.js';
import type { Child, ChildSnapshot, LocalState } from '../../semantics/index.js';

/** The active states and the history of a machine. */
export function statesText({ value, historyValue }: ChildSnapshot): string {
  let text = typeof value === 'string' ? `${value.length} ${value}` : (JSON.stringify(value) ?? '');
  for (const key in historyValue)
    text += JSON.stringify([key, historyValue[key]?.map(({ id }: { id: string }) => id)]);
  return text;
}

/** All of a local state but its active states and its context. It is empty for most. */
export function restText(local: LocalState, writer: KeyWriter): string {
  const { snapshot, request, children, ambient, suspended } = local;
  let text = request ?? '';
  if (snapshot.status === 'error') text += `!${writer.write(messageOf(snapshot.error))}`;
  if (snapshot.output !== undefined) text += `>${writer.write(snapshot.output)}`;
  if (ambient || suspended) text += writer.write([ambient, suspended]);
  if (!children) return text;
  text += writer.write(snapshot.children);
  const sorted = children.length > 1 ? children.toSorted(byAddress) : children;
  for (const child of sorted) text += childText(child, writer);
  return text;
}

const byAddress = (a: Child, b: Child): number => (a.address < b.address ? -1 : 1);

function childText(child: Child, writer: KeyWriter): string {
  const { address, name, actor, machine, running, systemId, outcomes, snapshot } = child;
  const { status, context, output, error, children, input } = snapshot;
  let text = `\n${machine ? identityOf(machine.config) : ''} ${running} ${reportsSnapshots(actor)} ${status}`;
  for (const part of [address, actor.id, actor.sessionId, name, systemId])
    text += writer.write(part);
  for (const part of [context, output, error, children, outcomes]) text += writer.write(part);
  // Only the outcomes of an effect depend on its input, which often holds a new function.
  if (input !== undefined) text += valueKey(input, { ignoresIdentity: true, ignoresSharing: true });
  return text + statesText(snapshot);
}
