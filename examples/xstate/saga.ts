/** Books a flight and a hotel, and undoes what was booked if a later step fails. */
import { fromPromise, setup } from 'xstate';

const post = (path: string) => fromPromise(() => fetch(path, { method: 'POST' }));

export const saga = setup({
  actors: {
    bookFlight: post('/flights'),
    bookHotel: post('/hotels'),
    charge: post('/payments'),
    cancelHotel: post('/hotels/cancel'),
    cancelFlight: post('/flights/cancel'),
  },
}).createMachine({
  id: 'saga',
  initial: 'flight',
  states: {
    flight: { invoke: { src: 'bookFlight', onDone: 'hotel', onError: 'cancelled' } },
    hotel: { invoke: { src: 'bookHotel', onDone: 'paying', onError: 'undoingFlight' } },
    paying: {
      invoke: { src: 'charge', onDone: 'booked', onError: 'undoingHotel' },
      after: { 30_000: 'undoingHotel' },
    },
    undoingHotel: {
      initial: 'trying',
      states: {
        trying: {
          invoke: { src: 'cancelHotel', onDone: '#saga.undoingFlight', onError: 'waiting' },
        },
        waiting: { after: { 1000: 'trying' } },
      },
    },
    undoingFlight: { invoke: { src: 'cancelFlight', onDone: 'cancelled', onError: 'needsHelp' } },
    booked: { type: 'final' },
    cancelled: { type: 'final' },
    needsHelp: { type: 'final' },
  },
});
