/** Stands for election with one library, on its default settings, and says when it leads. */
import { joinOverNats, settings } from './worker.js';

if (settings.library === 'quorate') {
  (await joinOverNats()).whileLeader(() => process.send('leads'));
  process.send('ready');
} else {
  const { BroadcastChannel, createLeaderElection } = await import('broadcast-channel');
  const elector = createLeaderElection(new BroadcastChannel(settings.channel));
  process.send('ready');
  await elector.awaitLeadership();
  process.send('leads');
}
