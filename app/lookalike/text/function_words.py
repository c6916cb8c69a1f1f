"""Each language's articles, pronouns, prepositions, conjunctions, auxiliaries and particles.

The published stop lists were counted from news and web pages, so they hold words such as "design",
"Recht" and "trabajo". These hold no word of an open class, and no function word that is spelt like
the name of some work: English "it", French "son", German "waren", Dutch "haar", Italian "ai".
"""

FUNCTION_WORDS = {
    "ar": """
        في من إلى الى على عن مع حتى منذ عند لدى بين خلال حول ضمن دون بدون بعد قبل تحت فوق نحو عبر
        ضد و أو او أم ثم بل لكن لأن لان إن أن ان إذا اذا لو كي لكي حيث كما مثل أي اي أيضا ايضا لا
        لم لن ما ليس قد لقد سوف هل هو هي هم هن هما أنا انا نحن أنت انت أنتم هذا هذه ذلك تلك هؤلاء
        هنا هناك الذي التي الذين اللذين كل جميع كافة بعض غير كان كانت كانوا يكون تكون يجب يمكن تم
        يتم له لها لهم لك لنا لديه لديها لديك لدينا به بها فيه فيها منه منها عليه عليها إليه وفي
        ومن وعلى وهو وهي ولا وأن وقد كيف متى أين لماذا جدا فقط أكثر
    """,
    "ca": """
        a al als amb cap contra de del dels des durant en entre fins pel pels per sense sobre sota
        segons el els la les un una uns unes i o ni però sinó que què qui quan on com perquè si
        doncs mentre jo tu ell ella nosaltres vosaltres ells elles em et es ens us li hi ho ne se
        te me meu meva teu teva teus teves seu seva seus seves nostre nostra nostres vostre vostra
        vostres aquest aquesta aquests aquestes aquell aquella això allò tot tota tots totes cada
        altre altra altres algun alguna qualsevol mateix mateixa molt molta molts moltes més menys
        tan tant també no ja només aquí així és ets som sou són ser sigui serà seràs era està
        estan estar ha has hem heu han haver té tens tenim tenen tenir pot pots poden cal
    """,
    "cs": """
        a i ani ale nebo anebo či aby ač ačkoli až když kdyby jestli jestliže pokud protože že než
        jako jak tak také taky též takže proto tedy však bez během do k ke kromě kvůli mezi na nad
        o od ode po pod podle dle pro proti před přes při s se u v ve vedle včetně z za ze já ty
        on ona ono my vy oni mě mně mi mnou tě tebe tobě ti jeho jemu jej ji jí jim jich jejich
        její nás nám námi vás vám vámi něj něm ní nich ním si sebe můj moje tvůj tvoje náš naše
        naší našeho našem našich našim naši váš vaše vaší vašeho vašich vaši svůj své svou svých
        svého ten ta to toho tom tomu tím tento tato toto této tohoto tomto tuto tyto těchto který
        která které kterou kteří kterého kterých kterým co což kdo kde kdy proč každý všechny
        všech vše další jiné být jsem jsi je jsme jste jsou byl byla bylo byli byly bude budeš
        budeme budete budou by bych byste není nejsou mít má máš máme máte mají může můžete musí
        ne ano již už ještě jen pouze velmi více zde tam např atd apod
    """,
    "da": """
        ad af blandt efter for fra før gennem hos i inden indenfor med mellem mod om omkring over
        på til uden under ved at og eller men samt som hvis fordi da når mens end så både den det
        de en et denne dette disse der jeg du han hun vi mig dig ham hende jer dem sig min mit
        mine din dit dine hans hendes sin sit sine vores jeres deres man hvad hvem hvor hvordan
        hvilke hvilken alle alt al anden andet andre nogen noget nogle ingen hver selv er var være
        været bliver blive blev har havde haft kan kunne skal skulle vil ville må bør får ikke
        også kun meget mere mest mange her nu jo dog derfor ud op ind ned
    """,
    "de": """
        der die das den dem des ein eine einer eines einem einen kein keine keinen keiner ab an am
        ans auf aus außer bei beim bis durch für gegen gegenüber gemäß hinter in im ins innerhalb
        mit nach neben ohne per pro seit trotz über um unter von vom vor während wegen zu zum zur
        zwischen aber als bzw da damit dass daß denn doch falls ob obwohl oder sondern sowie
        sowohl und weil wenn wie ich du er sie es wir ihr mich mir dich dir ihn ihm ihnen uns euch
        sich man mein meine meinen meiner dein deine deinen deinem deiner deines sein seine seinen
        seinem seiner seines ihre ihren ihrem ihrer ihres unser unsere unseren unserem unserer
        unseres euer eure dies diese dieser dieses diesem diesen jede jeder jedes jedem jeden alle
        allen aller allem alles andere anderen anderer einige etwas nichts viel viele vielen mehr
        solche welche welcher welches welchen deren dessen denen was wer wo wann warum selbst bin
        bist ist sind seid sei war wäre gewesen habe hast hat haben habt hatte hatten werde wirst
        wird werden wurde wurden würde worden kann kannst können könnte muss musst müssen soll
        sollst sollen sollte sollten solltest will willst wollen möchte möchtest möchten darf
        dürfen auch also bereits bitte dabei dadurch dafür daher dann daran darauf darüber davon
        dazu dort hier hierbei hinaus immer jedoch jetzt nicht noch nun nur schon sehr so somit
        wieder zudem außerdem ebenfalls etc usw ggf inkl ca
    """,
    "el": """
        ο η το οι τα του της των τον την τη τους τις ένας μια μία ένα ενός μιας έναν σε στο στη
        στην στον στα στους στις στου στης στων από για με προς κατά μετά πριν χωρίς μέχρι έως
        μεταξύ μέσω επί υπό παρά αντί ως και κι ή είτε ούτε αλλά όμως ενώ αν εάν όταν επειδή γιατί
        ότι πως που ώστε καθώς όπως να θα δεν μη μην εγώ εσύ εμείς εσείς μου σου μας σας αυτός
        αυτή αυτό αυτοί αυτές αυτά αυτού αυτής αυτών οποίος οποία οποίο οποίοι οποίες κάθε όλα
        όλοι όλες όλων άλλα άλλες τι πού πώς είμαι είσαι είναι είμαστε είστε ήταν έχω έχεις έχει
        έχουμε έχετε έχουν πρέπει μπορεί επίσης πολύ πιο μόνο εδώ
    """,
    "en": """
        a about above across after again against all along also although always am among an and
        another any anyone anything are aren around as at be because been before being below
        between both but by can cannot could couldn did didn do does doesn doing don down during
        each eg either else etc even ever every few for from further had hadn has hasn have haven
        having he her here hers herself him himself his how however i ie if in into is isn its
        itself just ll many may me might more most much must my myself neither no nor not now of
        off often on once only onto or other others our ours ourselves out over own per please
        rather re same shall she should shouldn since so some someone something such than that the
        their theirs them themselves then there therefore these they this those though through
        throughout thus to too toward towards under unless until up upon us ve very via was wasn
        we were weren what whatever when where whether which while whilst who whom whose why will
        with within without won would wouldn yet you your yours yourself yourselves
    """,
    "eo": """
        la kaj aŭ sed nek ke ĉar se ĉu kiel ol dum al antaŭ apud ĉe da de el en ekde ĝis inter je
        kontraŭ kun laŭ per por post pri pro sen sub super sur tra mi vi li ŝi ĝi ni ili oni si
        min vin lin nin ilin mia via lia ŝia ĝia nia ilia sia niaj viaj kiu kiuj kiun kio kie kiam
        tiu tiuj tio tie tiel ĉi ĉiu ĉiuj ĉio iu esti estas estis estos estu havas povas devas ne
        jes ankaŭ nur jam tre pli plej
    """,
    "es": """
        el la los las lo un una unos unas al del a ante bajo con contra de desde durante en entre
        hacia hasta mediante para por según sin sobre tras través y e o u ni pero sino aunque
        porque pues que si como cuando donde mientras yo tú él ella ello nosotros nosotras
        vosotros ellos ellas usted ustedes me te se nos le les mí ti sí contigo mi mis tu tus su
        sus nuestro nuestra nuestros nuestras vuestro vuestra este esta esto estos estas ese esa
        eso esos esas aquel aquella aquellos aquellas cual cuales quien quienes cuyo cuya qué cuál
        quién cómo cuándo dónde todo toda todos todas cada otro otra otros otras algo algún alguna
        algunos algunas alguien ningún ninguna nada cualquier mismo misma mismos mucho mucha
        muchos muchas poco varios varias tanto tal ser soy eres es somos son sea seas sean será
        serás serán sería era fue fueron sido siendo estar estoy estás está estamos están esté
        estará estarás haber he has ha hemos han hay haya había habrá tener tengo tienes tiene
        tenemos tienen tenga tengas tendrá tendrás puede puedes pueden podrá podrás debe debes
        deben deberá no más menos muy tan también además ya aún solo sólo siempre nunca así aquí
        ahí allí ahora antes después dentro entonces etc
    """,
    "et": """
        ja ning ega või aga kuid vaid et kui kuna sest nagu siis ehk ka ei mitte kas ma mina sa
        sina ta tema me meie te teie nad nemad mul sul tal meil teil neil mind sind meid teid neid
        sulle teile meile minu sinu oma nende see selle seda sellest need kes mis mida mille kelle
        kellel kus kuidas kõik iga muu muud olen oled on oleme olete oli olid ole olla oleks pole
        saab peab koos ilma pärast enne üle jaoks kohta järgi vahel poolt kuni väga nii veel juba
        ainult samuti siin seal
    """,
    "eu": """
        eta edo ala baina baizik ere ez bai ni zu gu zuek hura haiek nire zure gure bere haien
        beren hau hori hauek horiek honen horren honetan horretan bat batzuk nor zer zein non noiz
        nola zergatik guzti guztiak beste bakoitza da dira zen ziren naiz zara gara du dute dugu
        duzu ditu dituzte ditugu duen den diren dago daude izan izango ukan behar ahal gabe arte
        bidez buruz gain artean baino bezala oso asko hemen hor han orain beraz
    """,
    "fa": """
        و یا اما ولی که اگر چون زیرا تا هم نیز را از به با در بر برای بی بدون بین روی زیر پس پیش
        درباره توسط جهت طی طبق من تو او ما شما آنها ایشان وی خود این آن همین همان اینکه آنکه یک هر
        همه تمام تمامی برخی دیگر چند هیچ چه چرا کجا چگونه است هست هستند هستیم هستید نیست بود بوده
        باشد باشند باشید شد شده شود شوند دارد دارند داریم دارید داشته خواهد باید می نمی ها های ای
        ترین کرد کرده کند کنند کنید بسیار خیلی فقط همچنین
    """,
    "fi": """
        ja tai sekä mutta vaan että jos kun koska kuin vai eli jotta vaikka sillä myös ei en et
        emme ette eivät minä sinä hän me te he minun sinun hänen meidän teidän heidän minulla
        sinulla hänellä meillä teillä heillä sinut sinua sinulle sinulta meitä meille meiltä
        meistä se sen sitä siinä siitä siihen ne niiden niitä tämä tämän tätä tässä tästä tähän
        nämä näiden näitä tuo joka jonka jota jossa josta johon jolla jotka joiden joita joissa
        mikä mitä missä miten kuka kaikki kaikkia jokainen muu muut muita muiden itse olen olet on
        olemme olette ovat oli olivat ollut olla ole olisi voi voit voimme tulee kanssa ilman
        ennen jälkeen mukaan kautta aikana yli lisäksi asti niin nyt jo vielä vain hyvin erittäin
        aina sitten esim mm
    """,
    "fr": """
        le la les un une des du de au aux à après avant avec chez contre dans depuis dès en entre
        envers hors jusqu jusque par parmi pendant pour sans selon sous sur vers via afin auprès
        lors et ou ni mais donc car que qu si comme quand lorsque lorsqu puisque parce ainsi je tu
        il elle on nous vous ils elles me te se moi toi soi lui leur leurs eux mon ma mes ton ta
        tes sa ses notre nos votre vos ce cet cette ces ceci cela ça celui celle ceux celles ci
        qui quoi dont où quel quelle quels quelles lequel laquelle lesquels tout toute tous toutes
        chaque chacun autre autres même mêmes plusieurs quelque quelques certains certaines aucun
        aucune tel telle tels être suis es est sommes êtes sont sera seras serez seront serait
        soit soient était étant avoir as avons avez ont aura auras aurez auront avait ayant eu
        peut peux pouvez peuvent pourrez doit devez devra devrez ne pas non plus moins très aussi
        également alors déjà encore toujours ici là puis notamment etc
    """,
    "ga": """
        an na agus ach nó má dá mar nach ní níl ná gur a ag ar as chuig chun de den do don faoi
        gan i in idir le leis ó roimh sa san sna thar trí um mé tú sé sí muid sinn sibh siad é í
        iad mo ár bhur seo sin siúd féin gach aon eile cé cad conas is ba tá atá bhí beidh bheith
        bhfuil raibh agam agat aige aici againn acu air ann freisin
    """,
    "hi": """
        का के की को में से पर ने तक लिए द्वारा साथ बिना बाद पहले और या तथा एवं व लेकिन परंतु कि
        अगर यदि तो क्योंकि जब तब भी ही नहीं न मैं हम तुम आप वह वे यह ये इस उस इन उन इसे उसे इसके
        उसके उनके इसका उसका इसकी उसकी मेरा मेरी हमारा हमारी हमारे हमें आपका आपकी आपके आपको अपना
        अपनी अपने जो जिस जिसे जिसमें क्या कौन कैसे कहाँ कोई किसी कुछ सभी सब हर एक अन्य है हैं हूँ
        हो था थी थे होगा होगी होना होनी होता होती होते होने हुआ हुई हुए रहा रही रहे गया गई जाता
        जाएगा सकता सकते चाहिए कर करना करने करें किया बहुत यहाँ वहाँ आदि
    """,
    "hu": """
        a az egy és vagy de hogy ha mert mint mivel amikor illetve valamint azonban pedig hanem is
        sem se nem ne én te ő mi ti ők ön engem téged neked nekünk nálunk velünk hozzánk önt önnek
        maga ez ezt azt ennek annak ebben abban ezek azok ezzel azzal erre arra ezen aki akik akit
        ami amit amely amelyek amelyet mely melyek ahol ki mit hol hogyan minden mind más egyéb
        néhány olyan ilyen van vannak vagyok vagyunk volt voltak lesz lenne legyen nincs kell
        lehet alatt által előtt felett között mellett miatt nélkül szerint számára részére után
        során esetén keresztül meg el be fel le már még csak nagyon így úgy itt ott most akkor
        majd stb pl
    """,
    "hy": """
        և եւ ու կամ բայց իսկ որ եթե թե քանի երբ ինչպես նաև էլ ոչ ես դու նա մենք դուք նրանք իմ քո
        նրա մեր ձեր նրանց իր այս այդ այն սա դա որը որոնք ով ինչ մի ամեն բոլոր այլ եմ է ենք եք են
        էր էին չի չէ լինել կլինի պետք կարող համար հետ մեջ վրա մասին առանց մինչև հետո կողմից ըստ
        շատ միայն
    """,
    "id": """
        yang dan atau serta tetapi tapi namun karena jika kalau apabila bila agar supaya sehingga
        bahwa maka ketika saat sambil maupun di ke dari pada kepada untuk bagi dengan tanpa dalam
        oleh tentang terhadap antara sejak sampai hingga sebagai seperti secara melalui selama
        setelah sebelum atas saya aku kamu anda dia ia kami kita mereka nya ini itu tersebut sini
        sana apa siapa mana bagaimana semua seluruh setiap tiap para beberapa lain lainnya suatu
        sebuah seorang sendiri adalah ialah merupakan yaitu ada akan sudah telah sedang masih
        belum dapat bisa harus boleh tidak bukan tak juga pun saja hanya sangat lebih paling lagi
        dll
    """,
    "it": """
        il lo la i gli le un uno una di a da in con su per tra fra del dello della dei degli delle
        dell al allo alla agli alle all dal dallo dalla dai dagli dalle dall nel nello nella nei
        negli nelle nell sul sullo sulla sui sugli sulle sull col presso senza verso durante dopo
        entro oltre tramite attraverso e ed o od ad oppure ma però che se come quando dove perché
        mentre nonché quindi sia né io tu lui lei noi voi loro mi ti si ci vi ne li me te sé mio
        mia miei mie tuo tua tuoi tue suo sua suoi sue nostro nostra nostri nostre vostro vostra
        proprio propria questo questa questi queste quello quella quelli quelle quel ciò chi cui
        quale quali tutto tutta tutti tutte ogni altro altra altri altre alcuni alcune qualche
        qualsiasi stesso stessa essere sono sei è siamo siete siano sarà sarai saranno era stata
        stiamo sta avere aver ho hai ha abbiamo avete hanno abbia avrà avrai può puoi possono
        potrà deve devono dovrà viene verrà non più meno molto anche inoltre già ancora solo
        sempre così qui poi ecc
    """,
    "ja": """
        の に は を が と で も へ や か から まで より など ので のに ため また および ただし
        しかし そして この その あの これ それ あれ ここ そこ こと もの です ます でし まし した
        して する され れる られ ある あり いる いま おり なる なり ない ませ せん でき ての での
        には では とし への との ださ くだ さい
    """,
    "ko": """
        및 또는 그리고 그러나 하지만 또한 혹은 그래서 따라서 이 그 저 이런 그런 이것 그것 저희
        우리 여러분 것 수 등 등의 등을 때 중 내 위한 위해 대한 대해 통해 통한 따라 따른 함께 모든
        각 더 매우 은 는 을 를 의 에 에서 에게 와 과 로 으로 도 만 부터 까지 있는 있다 없는 하는
        하고 하여 하며 한 할 되는 된 합니다 입니다 있습니다 됩니다 니다 습니 합니 입니 있습
    """,
    "lt": """
        ir ar arba bei bet o tačiau kad jei jeigu nes kai kaip nei negu todėl taip pat į iš su be
        ant apie iki nuo per po prie prieš už dėl pagal tarp pas aš tu jis ji mes jūs jie jos man
        tau jam jai mums jums jiems mane tave mus jus jį ją juos mano tavo jo mūsų jūsų jų savo
        tai tas ta tą to tuo šis ši šio šios šį šią kuris kuri kurie kurios kurių kas ką kur kada
        visi visus visų kiekvienas kiti kitų kitus esu esi yra esame esate buvo bus būti būtų nėra
        turi turite gali ne tik dar jau labai čia ten kt pvz
    """,
    "ne": """
        र वा तथा तर कि यदि भने पनि नै को का की मा ले लाई बाट देखि सम्म लागि सँग द्वारा अनुसार पछि
        म हामी तपाईं उनी यो त्यो यी ती यस उक्त मेरो हाम्रो आफ्नो जो जुन के कुनै केही सबै अन्य एक छ
        छन् छैन हो हुन् थियो हुने हुन्छ भएको रहेको गर्न गर्ने गरेको पर्ने धेरै मात्र
    """,
    "nl": """
        de het een aan achter bij binnen boven buiten door in met na naar naast om onder op over
        per rond sinds te tegen ten ter tijdens tot tussen uit van vanaf vanuit via volgens voor
        zonder en of maar want dus als dat omdat terwijl zodat zoals zowel dan toen ik jij je u
        hij zij ze wij we jullie mij me jou hem ons hen hun zich mijn jouw uw zijn onze men dit
        deze die wat wie waar welke hoe wanneer waarom waarbij waarin waarmee alle alles al elk
        elke ieder iedere iedereen iemand iets niets geen ander andere veel meer zelf ben bent is
        was waren geweest heb hebt heeft hebben had word wordt worden werd kan kun kunt kunnen zal
        zul zult zullen zou moet moeten mag wil wilt willen niet ook nog wel er hier daar
        daarnaast daarbij daarom hierbij nu zo zeer heel altijd alleen toch mee toe af etc
    """,
    "no": """
        av blant etter for fra før gjennom hos i innen innenfor med mellom mot om over på til uten
        under ved å at og eller men samt som hvis dersom fordi da når mens enn så både den det de
        en ei et denne dette disse der jeg du han hun vi dere meg deg ham henne oss dem seg min
        mitt mine din ditt dine hans hennes sin sitt sine vår vårt våre deres man hva hvem hvor
        hvordan hvilke alle alt annen annet andre noen noe ingen hver selv er var være vært blir
        bli ble blitt har ha hadde hatt kan kunne skal skulle vil ville må bør får ikke også kun
        bare svært mye mer mest mange her nå ut opp inn ned eg ikkje ein eit dei frå
    """,
    "pl": """
        a i oraz lub albo bądź ani ale lecz czy że iż aby żeby by bo ponieważ gdy gdyż kiedy jeśli
        jeżeli jak jako niż więc zatem jednak natomiast także również też bez dla do ku między na
        nad o od około po pod podczas poprzez poza przed przez przy u w we według wg wobec wraz
        wśród z za ze ja ty on ona ono my wy oni one mnie mi mną ciebie cię ci tobie tobą jego
        jemu mu jej ją ich im je nas nam nami was wam wami niego nim niej nią nich nimi się siebie
        sobie sobą mój moja moje moich mojej twój twoja twoje twoją twojego twojej twoich twoim
        nasz nasza nasze naszą naszego naszej naszych naszym naszymi nasi wasz wasze swój swoja
        swoje swoją swojego swojej swoich swoim ten ta to te tę tą tego tej temu tym tych tymi
        taki taka takie takich który która które którą którego której którym których którzy
        którymi co czego czym kto gdzie dlaczego dlatego każdy każda każde każdego każdym wszystko
        wszystkie wszystkich wszystkim wszelkich inny inna inne innych innymi wiele wielu kilka
        sam coś nic być jestem jesteś jest jesteśmy są był była było były byli będzie będziesz
        będziemy będą mieć mam masz ma mamy mają może możesz można mogą musi należy nie tak już
        jeszcze tylko bardzo bardziej więcej nawet zawsze tu tutaj tam teraz właśnie np itp itd tj
        ds
    """,
    "pt": """
        o a as um uma uns umas ao aos à às do da dos das no na nos nas num numa pelo pela pelos
        pelas de em por para pra com sem sob sobre entre até após desde contra perante durante
        através e ou nem mas porém que se como quando onde porque pois embora enquanto eu tu ele
        ela nós eles elas você vocês me te lhe lhes mim ti si conosco connosco meu minha meus
        minhas teu tua teus tuas seu sua seus suas nosso nossa nossos nossas dele dela deles delas
        este esta estes estas isto esse essa esses essas isso aquele aquela aquilo deste desta
        desse dessa neste nesta nesse nessa qual quais quem cujo todo toda todos todas tudo cada
        outro outra outros outras algum alguma alguns algumas algo nenhum nada qualquer mesmo
        mesma muito muita muitos muitas tanto ser sou és é somos são seja sejam será serão seria
        era foi foram sido sendo estar estou está estamos estão esteja ter tenho tens tem temos
        têm tenha terá há haver pode podem poderá deve devem deverá vai irá não mais menos tão
        também além já ainda só apenas sempre assim aqui lá então etc
    """,
    "ro": """
        un o unei unui niște al a ale cel cea cei cele de la în pe cu din prin pentru fără despre
        după până între spre sub peste către dintre într printr asupra și şi sau ori dar iar însă
        că să dacă când unde cum ca decât deoarece precum nici eu tu el ea noi voi ei ele mă te se
        ne vă îl îi le îți îţi își mine tine lui lor meu mea tău ta tale său sa sale nostru
        noastră noștri noastre dumneavoastră acest această acești aceste acesta aceasta acestea
        acestui acestei acestora acel care ce cine tot toată toți toate fiecare orice alt alte
        altă mult multe sunt ești eşti este e suntem fi fie fost era am are avem aveți au avea va
        vei vom veți vor ar poate poți pot trebuie nu mai foarte doar deja încă aici atât etc
    """,
    "ru": """
        и а но или либо да что чтобы если когда как так чем потому поэтому хотя также тоже то ли
        же бы не ни нет в во на с со к ко у о об от до из за по под над при про для без через
        между перед после около среди я ты он она оно мы вы они меня мне тебя тебе его ему её ее
        ей нас нам нами вас вам вами их им ими него нему ней них ним себя себе мой моя твой наш
        наша наше наши нашей нашего наших нашу нашим ваш ваша ваше ваши вашего вашей ваших свой
        свои своей своего своих свою этот эта это эти этого этой этом этих эту тот та те того той
        том тем тех такой такие который которая которое которые которых которой которого кто где
        куда какой какие весь вся всё все всех всем всего всей каждый любой другой другие других
        сам быть был была было были будет будут будем будете будешь есть является может можно
        могут должен должна нужно надо уже ещё еще только очень более менее даже всегда здесь там
        тут вот др
    """,
    "sr": """
        i a ali ili pa te ni da ako kada kad dok jer kao nego što u na o od do iz za sa s po pri
        pre posle bez kroz kod prema između uz zbog ja ti on ona ono mi vi oni me nas nam vas vam
        ih im se sebe moj tvoj naš naša naše našeg našem naših vaš vaša vaše svoj svoje njihov taj
        ta to ovaj ova ovo ove koji koja koje kojima ko šta gde kako svi sve svih svaki sam si je
        smo ste su bio bila bilo biti će ćete ćemo nije ima može treba ne već još samo vrlo
        takođe и а али или па те ни да ако када док јер као него што у на о од до из за са по при
        пре после без кроз код према између уз због ја ти он она ми ви они нас вам се наш ваш тај
        та то овај ова ово који која које сви све је смо сте су био бити би ће није не већ још
        само
    """,
    "st": """
        a ba bo e ea ya eo ha ho ka ke la le li di mo o oa wa sa se tsa tse hore empa kapa hobane
        joalo jwalo ena eaba bona hae rona lona ne re tla
    """,
    "sv": """
        av bland efter enligt för från före genom hos i inom med mellan mot om kring över på till
        utan under ur vid att och eller men samt som eftersom då när medan än så både såväl den
        det de en ett denna detta dessa där jag du han hon vi ni mig dig honom henne oss er dem
        sig min mitt mina din ditt dina hans hennes sin sitt sina vår vårt våra ert era deras man
        vad vem var hur vilka vilken vilket alla allt annan annat andra någon något några ingen
        varje själv är varit blir bli blev har ha hade haft kan kunna kunde ska skall skulle vill
        måste bör får kommer inte ej också även endast bara mycket mer mest många här nu ju ut upp
        in
    """,
    "ta": """
        மற்றும் அல்லது ஆனால் என்று என என்ற என்பது எனவே மேலும் ஒரு இந்த அந்த இது அது இவை அவை இதன்
        அதன் இதில் நான் நாம் நாங்கள் நீங்கள் அவர் அவர்கள் என் எங்கள் உங்கள் தனது எந்த என்ன அனைத்து
        பல சில பிற உள்ள உள்ளது இருந்து இருக்கும் இருக்க இல்லை வேண்டும் ஆகும் மூலம் பற்றி வரை முன்
        பின் போது போன்ற உடன் மிகவும் மட்டும்
    """,
    "tr": """
        ve veya ya yahut ile ama fakat ancak çünkü eğer ki de da hem ne ise yani için gibi kadar
        göre dolayı rağmen karşı önce sonra beri üzere itibaren hakkında arasında tarafından ben
        sen o biz siz onlar beni seni onu bizi sizi bana sana ona bize size benim senin onun bizim
        sizin onların kendi kendini bu şu bunu bunun buna bunlar burada orada bir her tüm bütün
        bazı birçok birkaç diğer hiç herhangi hangi kim nasıl neden nerede olan olarak olmak olup
        olduğu olması olacak olur eden etmek edecek var yok değil mi mı mu mü çok daha en az
        sadece ayrıca bile artık böyle şey vb vs nin nın nun nün
    """,
    "yi": """
        דער די דאָס דעם אַ אַן און אָדער אָבער אַז אויב ווען ווי ווײַל אין אויף מיט פֿון פֿאַר צו
        בײַ נאָך אָן ביז איך דו ער זי עס מיר איר זיי זיך מײַן דײַן זײַן אונדזער אײַער זייער וואָס
        ווער וווּ אַלע בין איז זענען זײַנען געווען האָב האָט האָבן וועט ניט נישט אויך נאָר שוין
    """,
    "zh": """
        的 了 和 与 及 或 并 而 但 在 于 从 对 把 被 为 以 是 有 也 都 就 还 又 很 更 最 不 等 之
        其 这 那 我 你 您 他 她 它 们 吗 呢 吧 啊 我们 你们 他们 她们 它们 自己 这个 那个 这些
        那些 这样 这里 那里 什么 怎么 如何 哪些 一个 一些 一种 各种 每个 所有 任何 其他 其它 其中
        以及 或者 并且 而且 但是 可是 然而 因为 所以 因此 如果 虽然 即使 只要 不仅 同时 然后 对于
        关于 由于 根据 按照 通过 为了 除了 以上 以下 之间 之一 可以 能够 应该 必须 已经 正在 没有
        不是 就是 还是 非常 等等 我們 你們 他們 這個 這些 並且 因為 對於 關於 已經 沒有
    """,
}
