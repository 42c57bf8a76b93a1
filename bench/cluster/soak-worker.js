/** Adds one to the soak's counter, over and over, by reading it and then writing it. */
import { LockLostError } from 'quorate/cluster';
import { joinGroup, now } from './worker.js';

// A stopped process is sent this when the shell that started the soak has gone.
process.on('SIGHUP', () => {});

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

let answered;
function call(request) {
  process.send(request);
  return new Promise((resolve) => (answered = resolve));
}

const { node, disconnect } = await joinGroup();
process.on('message', ({ command, ms, ...answer }) => {
  if (command === 'leave') void node.leave();
  else if (command === 'resign') node.resign();
  else if (command === 'block') block(ms);
  else answered(answer);
});

/** The time is read first, so the grant was valid at that time if the signal has not aborted. */
const momentOf = (signal) => ({ at: now(), aborted: signal.aborted });

node.subscribe(({ reason }) => process.send({ type: 'status', reason }));
node.whileLeader(({ term, signal }) => process.send({ type: 'lead', term, ...momentOf(signal) }));

while (node.status.state !== 'left') {
  try {
    await node.locks.request('counter', async ({ token, signal }) => {
      const { value } = await call({ type: 'read', token, ...momentOf(signal) });
      // It writes whatever its signal says, as does a holder that is paused just after looking.
      if (value !== undefined) {
        await call({ type: 'write', token, value: value + 1, aborted: signal.aborted });
      }
    });
  } catch (error) {
    if (error instanceof LockLostError) process.send({ type: 'lost' });
    else if (node.status.state !== 'left') throw error;
  }
}
await node.leave();
await disconnect();
process.disconnect();
