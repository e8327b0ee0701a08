// The descriptors of Kifu's own messages, and of a game's.

import {
  createFileRegistry,
  type DescMessage,
  type FileRegistry,
  fromBinary,
} from "@bufbuild/protobuf";
import { base64Decode } from "@bufbuild/protobuf/wire";
import { type DescriptorProto, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { DESCRIPTORS } from "./generated/descriptors.js";

/** Reads a FileDescriptorSet in base64. */
export function readDescriptors(encoded: string): FileRegistry {
  const files = fromBinary(FileDescriptorSetSchema, base64Decode(encoded));
  for (const file of files.file) file.messageType.forEach(addJsonNames);
  return createFileRegistry(files);
}

/** Generated code leaves out each JSON name that is simply the field's name in camelCase. */
function addJsonNames(message: DescriptorProto): void {
  for (const field of message.field) {
    field.jsonName ||= field.name.replace(/_+(.?)/g, (_, next: string) => next.toUpperCase());
  }
  message.nestedType.forEach(addJsonNames);
}

export function messageIn(registry: FileRegistry, name: string): DescMessage {
  const found = registry.getMessage(name);
  if (!found) throw new Error(`The schema has no ${name}.`);
  return found;
}

let own: FileRegistry | undefined;

/** A message of the package `kifu.v1`. */
export function kifuMessage(name: string): DescMessage {
  own ??= readDescriptors(DESCRIPTORS);
  return messageIn(own, `kifu.v1.${name}`);
}
