// Prints the messages of the .proto files named as TypeScript types, in the shapes that
// src/json/writer.h gives them, so that the page is checked against the schemas themselves.
import protobuf from "protobufjs";

const SCALARS = { string: "string", bytes: "string", bool: "boolean" };

function typeOf({ type, resolvedType, repeated }) {
  const one =
    resolvedType instanceof protobuf.Enum
      ? `("${Object.keys(resolvedType.values).join('" | "')}")`
      : (resolvedType?.name ?? SCALARS[type] ?? "number");
  return repeated ? `${one}[]` : one;
}

function declare(namespace) {
  for (const message of namespace.nestedArray.filter((one) => one instanceof protobuf.Type)) {
    const fields = message.fieldsArray.map((field) => `${field.name}: ${typeOf(field)}`);
    console.log(`  type ${message.name} = { ${fields.join("; ")} };`);
    declare(message);
  }
}

const root = new protobuf.Root().loadSync(process.argv.slice(2), { keepCase: true });
console.log("declare namespace kith {");
declare(root.resolveAll().lookup("kith"));
console.log("}");
