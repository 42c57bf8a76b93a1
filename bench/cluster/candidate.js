/** Stands for election with one library, on its default settings, and says when it leads. */
import { joinGroup, settings } from './worker.js';

if (settings.library === 'quorate') {
  const { node } = await joinGroup();
  // Every node is a client, so a new leader has to hear from the others before it can grant.
  await node.locks.request('first', () => {});
  node.whileLeader(() => node.locks.request('next', () => process.send('leads')));
  process.send('ready');
} else {
  const { BroadcastChannel, createLeaderElection } = await import('broadcast-channel');
  const elector = createLeaderElection(new BroadcastChannel(settings.channel));
  process.send('ready');
  await elector.awaitLeadership();
  process.send('leads');
}
