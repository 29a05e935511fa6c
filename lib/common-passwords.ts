// The common passwords that zxcvbn's dictionaries let pass, from the list by Royce Williams that
// Django ships as django/contrib/auth/common-passwords.txt.gz (BSD-3-Clause).
const LIST = `
"1,00001e+14"|"zxcvbnm,"|-deleted-|000webhost|0icotpd785|0r968ji9ufj6|111222tianya|1200nerds
121324810z|123admin32|123admin321|123admin321a|123odidol|13587930210|168asd168|18atcskd2w|1fptjtl919
1fr2rfq7xl|1life2live|1olmetec1|1q2w3e4r5t6y7u8i9o|1v7upjw3nt|1zn6fpn01n|1zn6fpn01x|2000comeer
2012comeer|2cxdn8s271|2kroliczek|2pacshakur|31x7t5xbke|3d8cubaj2e|3daysgrace|3odi15ngxb|3qdlqb49js
3rjs1la2qe|3rjs5la8qe|3s43pth5aea|421uiopy258|520love101182|5532361cnjqrf|5plk4l5uc7|5x1cjdsb9p
5xfgs3ii9d|634142554|6hbf28w791|6v21wbgad|791159392|8ix6s1fceh|92dk2cidp|92k2cizcdp|9uzp9jek3f
<password>|??????@mail.ru|@bigmir.net|ahbird1984|akademiks11|aksrms8010|almario927|amdturion64
amoreterno|arcobaleno|asd666fds|asdfghjkl:&#39:|aug!272010|automobil|baili123com|bambolina|bkl29m2bk
bobesponja|boguska123|borboleta|bvp33w7epu|bwfq23jp7f|cepetsugih|chicharito|choupette|cjmasterinf
clochette|cm6e7aumn9|d2xyw89sxj|d71lwz9zjs|d9zufqd92n|ddzj39cb3|demilovato|deusefiel|dfg5fhg5vgfh1
diosesfiel|diwtgm8492|dkxjizc282|doomsayer.2.7mords.v|doomsayer.2.7mords.vv|edxk20qmfs|eh1k9oh335
eqes606898|ethanryan01|ezekiel11991|f1uuhza723|faca210898|fallen_angel|feder_1941|fk3456abc
forzajuve|forzamilan|forzanapoli|fqrg7cs493|fragolina|friend of emily|friend of gerly|friend of joan
fu7u4a#$$$|fuckthewor|fuku00198|funmilola|fxzz75$yer|fxzz75yer|g13916055158|g9l2d1fzpy|gambion32
gettherefast|gigaman8891|gribouille|gunsnroses|h1xp2z2duk|h2vwdubjx4|hans4queck|hbhc8290826
hevhk43n9j|hgrfqg4577|hm9958123|hotmail.com|huhbbhzu78|hurensohn|hx28o9e646|ibicguwjic|ichliebedi
ichliebedich|icxkyb7972|id6c3wr6un|ihatethisgame|ilds4edad|iloveboys1|ilovejoe1|ilovejosh1
ilovejusti|ilovematt1|ilovemybab|ilovemydad|ilovemyfam|ilovemykid|ilovemymom|ilovemymum|ilovemysel
ilovenick1|iloveryan1|imthebest1|inactive1996aug|iw14fi9jwqa|iw14fi9jxl|j1v1fp2bxm|jaigurudev
jakcgt333|jarox1301!|jfgvcqbuzug|jiang8kevin|jiefang007|jjcg16dj5k|jkiuztdftl57|jobshop2002
joejonas1|john!20130605at1753|jundian2011xr|juventini|k47rizxt2g|ka_djkhjsy6|karakartal
kartoffelpuffer|kevnwo128|kifj9n7bfu|kinomoto89|kmzwa8awaa|knackwurst8853|kuana230345|l6ho3tg7wb
laurel12creek|leliane50934|leolong1985|lightpower12345|lipgloss1|loserface1|loveu4ever|lydcc20091314
m01759766727|maella1311|mamikawada|marek14michal|mayquinn2|mega_pizdetz666|megaparol12345
mrf11277215|ms0083jxj|mv46vkmz10|n8zgt5p0shw=|nanou4552|natiichen999|new975wen|newthree51|nha7ebf6kp
nickjonas1|nks230kjs82|noiembrie|nomeacuerdo|noviembre|nowehaslo|nyq28giz1z|ocpoook325|ohmnamah23
oks65b6666|olamilekan|olanrewaju|olo65b6666|oluwaseun|opelcorsa|opernhaus1|ordenador|ordinateur
owt243ygbh|owt243ygbj|p3rat54797|pe#5gz29ptzmse|pok29q6666|pomalo123|poptropica|povlmly727
pqntmt1247|projectsadminx|przyjaciolki|psicologia|q0tsrbv488|qarglr123|qdujvyg5sxa|qh6xl1p9xj
qiciqdp162|qq18ww899|qti7zxh18u|qugrqfo825|qwegta13091990|r9lw4j8khx|rbotmvz954|resing1965
s8ylpe9jdpvym|schokolade|scvmofas79|sdf7asdf6asdg8df|sextrime1|skate4life|skateordie|slovensko
smb0512bz|somanypickles27|souljaboy1|spionin8688|ss563563ss|staredobre|stefangreil1983|steflio3123
surside13|sz9kqcctwy|taishan2011|tanginamo|telechargement|teonamaria1|tl281188t|tnk0mk16vx
total12scherz|triskelion|ttd955audg|ty2t1hv3oc|tzir25l5kn|u1v7hhh7ef|u83xu3u83|uhfybn8888|uqa9ebw445
uvgx8f8232|vfhbjk1801|viphv5j736|vitor1268123|vrbgqns997|vuc7neyu0|w5tn36alfw|w5txn36alfw|w66yrybgra
weyersheim|woaini1314|woaiwojia|woshishui|woshiyazi|wpcakir264|wrasloco11|wsbe279qsg|x3luym2mmj
x4ivyga51f|x99qomx561|xantria10315|xblhintb9w|xige5516726|xt97794xt|xtseo2011tdx|y6p67ftrqj
yagjecc826|yandi20080527|yaoiisgrand|yemi19900911|yfdbufnjh10305070|youbye123|yu5l97wk8q|yuantuo2012
zacefron1|zmx870919123`;

/** In lower case. */
export const COMMON_PASSWORDS = new Set(LIST.match(/[^|\n]+/g));
