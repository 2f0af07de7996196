<?xml version="1.0" encoding="UTF-8" ?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel>
<title>Harbour News</title>
<link>http://old.example</link>
<wp:wxr_version>1.2</wp:wxr_version>
<item>
	<title>Ferries &amp;amp; fares</title>
	<link>http://old.example/2024/ferry/</link>
	<content:encoded><![CDATA[<p>The article.</p>]]></content:encoded>
	<wp:post_id>7</wp:post_id>
	<wp:post_date>2024-05-01 15:00:00</wp:post_date>
	<wp:post_date_gmt>2024-05-01 07:00:00</wp:post_date_gmt>
	<wp:status>publish</wp:status>
	<wp:comment>
		<wp:comment_id>13</wp:comment_id>
		<wp:comment_author><![CDATA[Reader B]]></wp:comment_author>
		<wp:comment_date>2024-05-01 16:30:00</wp:comment_date>
		<wp:comment_date_gmt>0000-00-00 00:00:00</wp:comment_date_gmt>
		<wp:comment_content><![CDATA[<p>See <a href="https://port.example/times">the times</a>.</p><p>1 &lt; 2</p>]]></wp:comment_content>
		<wp:comment_approved>1</wp:comment_approved>
		<wp:comment_type>comment</wp:comment_type>
		<wp:comment_parent>12</wp:comment_parent>
		<wp:comment_user_id>0</wp:comment_user_id>
	</wp:comment>
	<wp:comment>
		<wp:comment_id>12</wp:comment_id>
		<wp:comment_author><![CDATA[读者甲]]></wp:comment_author>
		<wp:comment_author_email>a@mail.example</wp:comment_author_email>
		<wp:comment_author_IP>192.0.2.1</wp:comment_author_IP>
		<wp:comment_date>2024-05-01 16:00:00</wp:comment_date>
		<wp:comment_date_gmt>2024-05-01 08:00:00</wp:comment_date_gmt>
		<wp:comment_content><![CDATA[支持
🎉]]></wp:comment_content>
		<wp:comment_approved>1</wp:comment_approved>
		<wp:comment_type></wp:comment_type>
		<wp:comment_parent>0</wp:comment_parent>
		<wp:comment_user_id>3</wp:comment_user_id>
	</wp:comment>
	<wp:comment>
		<wp:comment_id>14</wp:comment_id>
		<wp:comment_content>[…] links here […]</wp:comment_content>
		<wp:comment_approved>1</wp:comment_approved>
		<wp:comment_type>pingback</wp:comment_type>
	</wp:comment>
	<wp:comment>
		<wp:comment_id>15</wp:comment_id>
		<wp:comment_date_gmt>2024-05-01 09:00:00</wp:comment_date_gmt>
		<wp:comment_content>Its parent is gone</wp:comment_content>
		<wp:comment_approved>0</wp:comment_approved>
		<wp:comment_parent>9</wp:comment_parent>
	</wp:comment>
	<wp:comment>
		<wp:comment_id>16</wp:comment_id>
		<wp:comment_author>Reader C</wp:comment_author>
		<wp:comment_date_gmt>2024-05-01 10:00:00</wp:comment_date_gmt>
		<wp:comment_content>Rude</wp:comment_content>
		<wp:comment_approved>trash</wp:comment_approved>
	</wp:comment>
</item>
<item>
	<title>For members</title>
	<link>http://old.example/?p=8</link>
	<wp:post_id>8</wp:post_id>
	<wp:status>private</wp:status>
	<wp:comment>
		<wp:comment_id>17</wp:comment_id>
		<wp:comment_author>Reader C</wp:comment_author>
		<wp:comment_date_gmt>2024-05-02 10:00:00</wp:comment_date_gmt>
		<wp:comment_content>Between us</wp:comment_content>
		<wp:comment_approved>1</wp:comment_approved>
	</wp:comment>
</item>
</channel>
</rss>
