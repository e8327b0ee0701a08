// The types of client.js, which is the bundle of the JavaScript SDK.
export * from "../../../libs/js/src/index.js";
