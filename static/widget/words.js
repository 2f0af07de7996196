// What the widget says, in English and Simplified Chinese. The last keys are the API's error codes.

/** @type {Record<string, string[]>} */
const phrases = {
  heading: ["Comments", "评论"],
  comment: ["1 comment", "1 条评论"],
  comments: ["{} comments", "{} 条评论"],
  newComment: ["1 new comment", "1 条新评论"],
  newComments: ["{} new comments", "{} 条新评论"],
  more: ["Show more replies ({})", "展开另外 {} 条回复"],
  empty: ["No comments yet.", "还没有评论。"],
  unrated: ["No comments have support yet.", "还没有评论获得支持。"],
  write: ["Join the discussion", "说说你的看法"],
  name: ["Name (optional)", "昵称（选填）"],
  post: ["Post", "发表"],
  posted: ["Your comment is posted.", "评论已发表。"],
  signIn: ["Sign in", "登录"],
  newest: ["Newest", "最新"],
  oldest: ["Oldest", "最早"],
  hot: ["Hot", "热门"],
  top: ["Top", "最赞"],
  threaded: ["Threaded", "楼中楼"],
  pinned: ["Pinned", "置顶"],
  hotList: ["Hot comments", "热门评论"],
  all: ["All comments", "全部评论"],
  own: ["Your comments", "我的评论"],
  pending: ["Awaiting review. Only you can see it.", "审核中，仅自己可见。"],
  refused: ["Removed by a moderator.", "已被管理员删除。"],
  anonymous: ["Anonymous", "匿名网友"],
  guest: ["Guest", "游客"],
  user: ["Member", "用户"],
  staff: ["Staff", "官方"],
  floor: ["#{}", "{} 楼"],
  now: ["just now", "刚刚"],
  edited: ["edited", "已编辑"],
  removed: ["This comment was removed.", "该评论已删除。"],
  up: ["Agree", "支持"],
  down: ["Disagree", "反对"],
  reply: ["Reply", "回复"],
  edit: ["Edit", "编辑"],
  save: ["Save", "保存"],
  cancel: ["Cancel", "取消"],
  delete: ["Delete", "删除"],
  sure: ["Delete this comment for good?", "确定删除这条评论？"],
  report: ["Report", "举报"],
  why: ["What is wrong with it?", "举报原因"],
  spam: ["Spam", "垃圾广告"],
  abuse: ["Abuse", "辱骂攻击"],
  misleading: ["Misleading", "不实信息"],
  other: ["Other", "其他"],
  reported: ["Thank you. A moderator will look at it.", "已收到举报，谢谢。"],
  pages: ["Pages of comments", "评论分页"],
  previous: ["Previous", "上一页"],
  next: ["Next", "下一页"],
  page: ["Page {} of {}", "第 {} 页，共 {} 页"],
  about: ["About page {} of {}", "约第 {} 页，共 {} 页"],
  goTo: ["Go to page", "跳至页码"],
  hour: ["Hour", "一小时"],
  day: ["Day", "一天"],
  week: ["Week", "一周"],
  retry: ["Try again", "重试"],
  waiting: ["The server is busy. Trying again…", "服务器繁忙，正在重试…"],
  failed: ["That did not work. Please try again.", "操作未成功，请稍后再试。"],
  unloaded: ["Comments could not be loaded.", "评论加载失败。"],
  banned: ["You cannot take part here.", "你已被禁言。"],
  forbidden: ["That is not allowed from here.", "此处不允许该操作。"],
  thread_closed: ["Comments are closed.", "评论已关闭。"],
  read_only: ["Comments are paused for now.", "评论功能暂停中。"],
  guests_disabled: ["Sign in to take part.", "登录后即可参与。"],
  bad_token: ["Please sign in again.", "请重新登录。"],
  empty_text: ["Write something first.", "请先输入内容。"],
  text_too_long: ["The comment is too long.", "评论太长了。"],
  blocked_text: ["It has words that are not allowed here.", "含有不允许发布的内容。"],
  not_editable: ["It can no longer be edited.", "已无法编辑。"],
  rate_limited: ["Too fast. Please wait a little.", "操作太频繁，请稍后再试。"],
  idempotency_key_reused: ["Your earlier try was posted. Post again to add this too.", "上次提交已发表，再次发表将新增一条。"],
};

/** @type {Record<string, string>} */
const synonyms = {
  unknown_thread: "thread_closed",
  thread_full: "thread_closed",
  origin_not_allowed: "forbidden",
  token_required: "bad_token",
  body_too_large: "text_too_long",
  edit_window_closed: "not_editable",
  not_author: "not_editable",
  bad_parent: "removed",
  not_found: "removed",
};

/**
 * Returns the words for an element: in the language asked for, else in that of the page around it.
 * An unknown key, such as the code of a fault that another try may get past, gives a general apology.
 * @param {HTMLElement} element
 * @param {string} [asked]
 * @returns {import("./types.js").Words}
 */
export function wordsFor(element, asked) {
  const chinese = /^zh([-_]|$)/i.test(asked || element.closest("[lang]")?.getAttribute("lang") || navigator.language);
  /** @type {(key: string, ...values: (string | number)[]) => string} */
  const t = (key, ...values) => (phrases[synonyms[key] || key] || phrases.failed)[+chinese].replace(/{}/g, () => number(values.shift() ?? ""));
  return Object.assign(t, { lang: chinese ? "zh-CN" : "en" });
}

/** Both languages group digits alike. @param {string | number} n */
export const number = (n) => n.toLocaleString("en");

/** @type {(t: import("./types.js").Words, key: string, n: number) => string} */
export const counted = (t, key, n) => t(n === 1 ? key : `${key}s`, n);

/**
 * Says how long ago, or after a week gives the date in the reader's zone.
 * @param {import("./types.js").Words} t
 * @param {Date} date
 */
export function ago(t, date) {
  const minutes = (Date.now() - +date) / 6e4;
  if (minutes < 1) return t("now");
  if (minutes > 7 * 1440) return date.toLocaleDateString(t.lang, { dateStyle: "medium" });
  const [size, unit] = /** @type {[number, "day"]} */ (minutes < 60 ? [1, "minute"] : minutes < 1440 ? [60, "hour"] : [1440, "day"]);
  return new Intl.RelativeTimeFormat(t.lang, { style: "narrow" }).format(-Math.floor(minutes / size), unit);
}
