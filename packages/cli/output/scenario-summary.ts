export * from '../../render/scenario-summary.js';
