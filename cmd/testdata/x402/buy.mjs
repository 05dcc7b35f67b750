// Buys a job with the makers' x402 client: WALLET_KEY=0x… node buy.mjs URL FILE
import { readFileSync } from "node:fs";
import { ExactEvmScheme } from "@x402/evm";
import { decodePaymentResponseHeader, wrapFetchWithPaymentFromConfig } from "@x402/fetch";
import { privateKeyToAccount } from "viem/accounts";

const [url, file] = process.argv.slice(2);
const wallet = new ExactEvmScheme(privateKeyToAccount(process.env.WALLET_KEY));
const buy = wrapFetchWithPaymentFromConfig(fetch, { schemes: [{ network: "eip155:84532", client: wallet }] });

const answer = await buy(url, { method: "POST", body: readFileSync(file) });
console.log(await answer.text());
if (!answer.ok || !decodePaymentResponseHeader(answer.headers.get("PAYMENT-RESPONSE")).success) {
  process.exit(1);
}
