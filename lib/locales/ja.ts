// Japanese, for `translate`. Translated by a model, and not checked by a native speaker.
import type { Texts } from "../form/texts.ts";

const texts: Texts = {
  progress: "パスワードを保護しています",
  cancel: "キャンセル",
  aborted: "キャンセルしました。何も送信されていません。",
  failed: "問題が発生したため、何も送信されていません。もう一度お試しください。",
  "out-of-memory":
    "パスワードの保護に必要な空きメモリが足りません。ほかのタブやプログラムを閉じて、もう一度お試しください。",
  unsupported:
    "このブラウザーではパスワードを保護できません。WebAssembly が使えず、代替スクリプトも読み込めませんでした。",
  "not-loaded": "このページの一部を読み込めませんでした。接続を確認して、再読み込みしてください。",
  "username-empty": "ユーザー名が入力されていません。",
  "username-invalid": "ユーザー名が長すぎるか、使用できない文字が含まれています。",
  "password-empty": "パスワードが入力されていません。",
  "password-invalid": "パスワードが長すぎるか、使用できない文字が含まれています。",
  "password-wrong": "ユーザー名またはパスワードが違います。",
  "passwords-differ": "新しいパスワードが一致しません。",
  "password-short": "新しいパスワードは{length}文字以上にしてください。",
  "password-pattern": "新しいパスワードが、このサイトの求める形式になっていません。",
  "password-weak": "新しいパスワードは簡単に推測されます。関連のない単語をいくつか加えてください。",
  "fill-refused":
    "このフォームは Clipaha が入力したパスワードを受け付けませんでした。手で入力してください。",
  "address-spelling": "サイトがこのアドレスを認識しない場合は、別の表記をお試しください: {address}",
  "form-unsupported": "このフォームに未対応の項目（{field}）があるため、何も送信されていません。",
  "form-changed": "フォームが変更されたため、何も送信されていません。もう一度お試しください。",
  "form-expired":
    "このフォームは有効期限が切れています。ページを再読み込みして、もう一度お試しください。",
  "form-foreign":
    "このフォームはログイン情報を別のサイトに送ろうとしたため、何も送信されていません。",
  throttled: "試行回数が多すぎます。数分待ってから、もう一度お試しください。",
  "site-silent": "サイトから応答がありません。もう一度お試しください。",
  "site-refused": "サイトでエラーが発生しました。しばらくしてから、もう一度お試しください。",
  "site-unproven":
    "サイトはこのアカウントを知っていることを証明できませんでした。アドレスを確認してください。",
  "device-silent":
    "デバイスから応答がありません。電源が入っていることを確認して、もう一度お試しください。",
  "device-busy": "デバイスは処理中です。少し待ってから、もう一度お試しください。",
  "device-refused":
    "デバイスが要求を拒否しました。ページを再読み込みして、もう一度お試しください。",
  "extension-silent":
    "Clipaha 拡張機能から応答がありません。ページを再読み込みして、もう一度お試しください。",
};

export default texts;
