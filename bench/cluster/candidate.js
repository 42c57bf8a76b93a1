/** Stands for election with one library, on its default settings, and says when it leads. */
import { joinGroup, settings } from './worker.js';

if (settings.library === 'quorate') {
  (await joinGroup()).node.whileLeader(() => process.send('leads'));
  process.send('ready');
} else {
  const { BroadcastChannel, createLeaderElection } = await import('broadcast-channel');
  const elector = createLeaderElection(new BroadcastChannel(settings.channel));
  process.send('ready');
  await elector.awaitLeadership();
  process.send('leads');
}
