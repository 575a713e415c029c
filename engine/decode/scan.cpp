#include <chrono>
#include <iostream>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include "engine/rectify/bars.h"
using namespace fathom;
int main(int c,char**v){int n=0,fp[3]={},tried[4]={},miss[4]={},off[4]={};double t=0;cv::RNG r(1);
for(int i=1;i<c;++i){cv::Mat3b m=cv::imread(v[i]);if(m.empty())continue;++n;
 for(int k=0;k<3;++k){cv::Mat3b x=k==0?m:k==1?cv::Mat3b(m*0.2-cv::Scalar::all(8)):cv::Mat3b(m*2.5);
  auto a=std::chrono::steady_clock::now();auto p=FindPicture(x);if(!k)t+=std::chrono::duration<double>(std::chrono::steady_clock::now()-a).count();
  if(p.size()!=x.size()){if(++fp[k]<=6)std::cout<<k<<" "<<v[i]<<p<<"\n";}}
 if(i%4)continue;
 for(int k=0;k<4;++k){int a=r.uniform(30,300),T=0,B=0,L=0,R=0;int s=r(4);
  if(k%2==0){if(s%2)T=B=a;else L=R=a;}else (s==0?T:s==1?B:s==2?L:R)=a;
  cv::Mat3b w;cv::copyMakeBorder(m,w,T,B,L,R,cv::BORDER_CONSTANT,cv::Scalar::all(k<2?0:114));
  std::vector<uchar>b;cv::imencode(".jpg",w,b,{cv::IMWRITE_JPEG_QUALITY,80});auto p=FindPicture(cv::imdecode(b,1));
  cv::Rect e(L,T,m.cols,m.rows);double d=std::max(cv::norm(p.tl()-e.tl()),cv::norm(p.br()-e.br()));++tried[k];miss[k]+=d>16;off[k]+=d>0&&d<=16;
  if(d>0&&miss[k]+off[k]<4)std::cout<<"k"<<k<<" "<<v[i]<<p<<e<<"\n";}}
std::cout<<n<<" images; false: plain "<<fp[0]<<" dark "<<fp[1]<<" blown "<<fp[2]<<"; us "<<1e6*t/n<<"\n";
for(int k=0;k<4;++k)std::cout<<"kind "<<k<<" tried "<<tried[k]<<" missed "<<miss[k]<<" off "<<off[k]<<"\n";}
