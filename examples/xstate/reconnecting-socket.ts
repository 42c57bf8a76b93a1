/** A WebSocket as a callback actor, with a heartbeat and a pause before it reconnects. */
import { fromCallback, sendTo, setup } from 'xstate';

export const connection = setup({
  actors: {
    socket: fromCallback(({ sendBack, receive }) => {
      const socket = new WebSocket('/live');
      socket.onopen = () => sendBack({ type: 'OPENED' });
      socket.onmessage = () => sendBack({ type: 'PONG' });
      socket.onclose = () => sendBack({ type: 'CLOSED' });
      receive(({ type }) => socket.send(type));
      return () => socket.close();
    }),
  },
}).createMachine({
  id: 'connection',
  initial: 'online',
  states: {
    online: {
      invoke: { id: 'socket', src: 'socket' },
      on: { CLOSED: 'offline' },
      initial: 'opening',
      states: {
        opening: { on: { OPENED: 'quiet' } },
        quiet: { after: { 15_000: 'pinging' } },
        pinging: {
          entry: sendTo('socket', { type: 'PING' }),
          on: { PONG: 'quiet' },
          after: { 5000: '#connection.offline' },
        },
      },
    },
    offline: { after: { 2000: 'online' } },
  },
});
