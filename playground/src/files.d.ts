// The bundler gives these files as text.

declare module "*.ll" {
  const text: string;
  export default text;
}

declare module "*.log" {
  const text: string;
  export default text;
}
