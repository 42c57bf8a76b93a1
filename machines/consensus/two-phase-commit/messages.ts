export type Outcome = 'commit' | 'abort';
export type Role = 'coordinator' | 'participant';

export type ToParticipant = { type: 'PREPARE' } | { type: 'COMMIT' } | { type: 'ABORT' };
export type ToCoordinator = { type: 'YES' } | { type: 'NO' } | { type: 'INQUIRE' };

/** Every process tells its application the outcome, and does so again after a restart. */
export type Decided = { type: 'decided'; outcome: Outcome };
