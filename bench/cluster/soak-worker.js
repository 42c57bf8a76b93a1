/** Adds one to the soak's counter, over and over, by reading it and then writing it. */
import { once } from 'node:events';
import { joinOverNats } from './worker.js';

// A stopped process is sent this when the shell that started the soak has gone.
process.on('SIGHUP', () => {});

async function call(request) {
  process.send(request);
  const [answer] = await once(process, 'message');
  return answer;
}

const node = await joinOverNats();
node.whileLeader(({ term }) => process.send({ type: 'lead', term }));

for (;;) {
  await node.locks.request('counter', async ({ token, signal }) => {
    const { value } = await call({ type: 'read', token });
    // It writes whatever its signal says, as does a holder that is paused just after looking.
    if (value !== undefined) {
      await call({ type: 'write', token, value: value + 1, aborted: signal.aborted });
    }
  });
}
