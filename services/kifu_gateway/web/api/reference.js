// The parts of /openapi.json that the page shows.

/**
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {string} [type]
 * @property {string} [format]
 * @property {string} [contentEncoding]
 * @property {string} [description]
 * @property {string[]} [enum]
 * @property {string[]} [required]
 * @property {Schema} [items]
 * @property {Schema[]} [anyOf]
 * @property {Record<string, Schema>} [properties]
 * @property {Schema | false} [additionalProperties]
 */
/** @typedef {{name: string, in: string, required: boolean, description?: string, schema: Schema}} Parameter */
/** @typedef {{$ref?: string, description?: string, content?: Record<string, {schema: Schema}>}} Body */
/**
 * @typedef {object} Described
 * @property {string} operationId
 * @property {string[]} tags
 * @property {string} summary
 * @property {string} [description]
 * @property {Record<string, string[]>[]} security
 * @property {Parameter[]} [parameters]
 * @property {Body} [requestBody]
 * @property {Record<string, Body>} responses
 */
/** @typedef {Described & {verb: string, path: string, "x-frames"?: {sent: Schema, received: Schema}}} Operation */
/**
 * @typedef {object} Reference
 * @property {{version: string, description: string}} info
 * @property {{name: string}[]} tags
 * @property {Record<string, Record<string, Described>>} paths
 * @property {{schemas: Record<string, Schema>, responses: Record<string, Body>, securitySchemes: Record<string, {description: string}>}} components
 */

/** @returns {Promise<Reference>} */
export async function fetchReference() {
  const response = await fetch("/openapi.json");
  if (!response.ok) throw new Error(`/openapi.json answers ${response.status}.`);
  return response.json();
}

/**
 * @param {Reference} reference
 * @returns {Operation[]}
 */
export function operationsOf({ paths }) {
  return Object.entries(paths).flatMap(([path, verbs]) =>
    Object.entries(verbs).map(([verb, found]) => ({ ...found, verb: verb.toUpperCase(), path })),
  );
}

/** @param {string} pointer */
export function nameIn(pointer) {
  return pointer.slice(pointer.lastIndexOf("/") + 1);
}

/**
 * @param {Reference} reference
 * @param {Schema} schema
 */
export function resolve({ components }, schema) {
  return schema.$ref ? components.schemas[nameIn(schema.$ref)] : schema;
}

/** @param {Body} [body] */
export function schemaOf(body) {
  return Object.values(body?.content ?? {})[0]?.schema;
}
