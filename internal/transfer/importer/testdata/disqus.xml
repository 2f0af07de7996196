<?xml version="1.0" encoding="utf-8"?>
<disqus xmlns="http://disqus.com" xmlns:dsq="http://disqus.com/disqus-internals">
<category dsq:id="1"><title>General</title></category>
<thread dsq:id="100">
	<id>ferry</id>
	<category dsq:id="1" />
	<link>http://old.example/ferry/</link>
	<title>The night ferry</title>
	<createdAt>2024-05-01T07:00:00Z</createdAt>
	<author><name>Editor</name></author>
</thread>
<thread dsq:id="101">
	<id />
	<link>https://old.example/ferry?fbclid=abc</link>
	<title>The night ferry</title>
</thread>
<thread dsq:id="102">
	<id />
	<link>http://localhost:4000/draft</link>
</thread>
<post dsq:id="2">
	<id />
	<message><![CDATA[<p>One<br>two</p><p><a href="https://port.example/a/long/path">https://port.example/a/...</a></p>]]></message>
	<createdAt>2024-05-01T09:00:00Z</createdAt>
	<isDeleted>false</isDeleted>
	<isSpam>false</isSpam>
	<author><name>Reader B</name><isAnonymous>true</isAnonymous></author>
	<thread dsq:id="100" />
	<parent dsq:id="1" />
</post>
<post dsq:id="1">
	<message><![CDATA[<p>支持</p>]]></message>
	<createdAt>2024-05-01T08:00:00Z</createdAt>
	<isDeleted>false</isDeleted>
	<isSpam>false</isSpam>
	<author><name>读者甲</name><email>a@mail.example</email><username>reader-a</username></author>
	<thread dsq:id="100" />
</post>
<post dsq:id="3">
	<message><![CDATA[<p>Cheap watches</p>]]></message>
	<createdAt>2024-05-01T08:30:00Z</createdAt>
	<isSpam>true</isSpam>
	<author><name>Seller</name></author>
	<thread dsq:id="101" />
</post>
<post dsq:id="4">
	<message />
	<createdAt>2024-05-02T08:00:00Z</createdAt>
	<isDeleted>true</isDeleted>
	<thread dsq:id="102" />
</post>
</disqus>
