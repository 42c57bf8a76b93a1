import { QuorateError } from '../core/errors.js';

/** A file has several machines, and none was chosen. */
export class ChoiceNeededError extends QuorateError {}
